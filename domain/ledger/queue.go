package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxQueued      = 1000
	maxQueuedBytes = 8 << 20
)

// Parcel is a sealed prompt on its way to the host.
type Parcel struct {
	domain.Prompt
	// KeyDigest is the idempotency key as it is stored, or "".
	KeyDigest string
	// Bytes is its share of the queue's limit, and of a fetch from the inbox.
	Bytes int
	// Now has it join the running turn.
	Now bool
	// Tab is the browser tab that sent it.
	Tab domain.Tab
}

// place says which of the queue's lists has a prompt.
type place int

const (
	left place = iota
	waiting
	handedOver
)

// ticket is what the queue knows of a prompt. It outlasts the prompt's stay, since a push may turn up late.
type ticket struct {
	Parcel
	number int // in order of arrival
	place  place
	// afterError is set if the prompt was waiting when a turn ended with an API error.
	afterError bool

	// way is how the prompt was last handed over. sent is set once the write has ended, or the relay has collected it.
	way  domain.Way
	sent bool
	// pushed and relayed say which ways have had it.
	pushed, relayed bool
	// arrived is set if the relay has seen the push arrive.
	arrived bool
	// refusal is why the relay would not submit it.
	refusal string
	// idleSince is when the session became free to take the prompt. It is zero while the session is not.
	idleSince time.Time
}

// isStillOurs reports whether the prompt can be taken out of the queue without the host's help. t may be nil.
func (t *ticket) isStillOurs() bool {
	return t != nil && (t.place == waiting || t.place == handedOver && t.way == domain.WayRelay && !t.sent)
}

// queue holds the prompts that the host has yet to take.
type queue struct {
	// waiting is in the order in which they will go.
	waiting    []*record
	handedOver []*record
	bytes      int
	arrivals   int
}

func (q *queue) isEmpty() bool { return len(q.waiting)+len(q.handedOver) == 0 }

// compare puts those that join a turn first, and those that an API error holds last.
func compare(a, b *record) int {
	class := func(t *ticket) int {
		switch {
		case t.Now:
			return 0
		case t.afterError:
			return 2
		}
		return 1
	}
	return cmp.Or(cmp.Compare(class(a.ticket), class(b.ticket)), cmp.Compare(a.ticket.number, b.ticket.number))
}

// move puts a prompt in one list, and takes it out of the other.
func (q *queue) move(r *record, to place) {
	t, isIt := r.ticket, func(other *record) bool { return other == r }
	if t.place != left {
		q.waiting, q.handedOver = slices.DeleteFunc(q.waiting, isIt), slices.DeleteFunc(q.handedOver, isIt)
		q.bytes -= t.Bytes
	}
	t.place = to
	switch to {
	case waiting:
		at, _ := slices.BinarySearchFunc(q.waiting, r, compare)
		q.waiting = slices.Insert(q.waiting, at, r)
	case handedOver:
		q.handedOver = append(q.handedOver, r)
	case left:
		t.Prompt = domain.Prompt{}
		return
	}
	q.bytes += t.Bytes
}

func (q *queue) remove(r *record) {
	if r.ticket != nil {
		q.move(r, left)
	}
}

// holdAfterError takes the end of a turn. An error holds all that waits, and a good end releases it.
func (q *queue) holdAfterError(failed bool) {
	for _, r := range q.waiting {
		r.ticket.afterError = failed
	}
	slices.SortFunc(q.waiting, compare)
}

// Admit takes an opened prompt. If push is true, the caller must push it now, and report
// the outcome with [Ledger.Written], [Ledger.Pending] or [Ledger.Withdraw]. Otherwise it is queued.
func (l *Ledger) Admit(parcel Parcel, now time.Time) (push bool, err error) {
	r, q := l.byID[parcel.ID], &l.queue
	r.tab = parcel.Tab
	switch {
	case !l.options.Inbox && !l.options.Hooks:
		l.lastPushed = r
		return true, nil
	case len(q.waiting)+len(q.handedOver) >= maxQueued || q.bytes+parcel.Bytes > maxQueuedBytes:
		return false, fmt.Errorf("the queue is full: it holds %s prompts or %s until Claude takes them", units.Count(maxQueued), units.Bytes(maxQueuedBytes))
	}
	q.arrivals++
	r.ticket = &ticket{Parcel: parcel, number: q.arrivals}
	q.move(r, waiting)
	if !l.options.Inbox && !l.goesByRelay(r, now) && l.mayGo(r, now) {
		l.handOver(r, domain.WayChannel)
		return true, nil
	}
	l.markQueued(r, "")
	return false, nil
}

// SendNow has a queued prompt join the running turn. Under the inbox, it goes with the next fetch.
func (l *Ledger) SendNow(id string, now time.Time) error {
	r := l.byID[id]
	switch {
	case r == nil:
		return unknownPrompt(id)
	case r.Status != domain.StatusQueued:
		return fmt.Errorf("%w: the prompt is %s, and no longer queued", domain.ErrOver, r.Status)
	case r.ticket == nil || r.ticket.place != waiting: // it is on its way already
	case l.goesByRelay(r, now) && l.relay.Refusing:
		return fmt.Errorf("%w: %s", domain.ErrNotNow, waitRefused)
	default:
		r.ticket.Now = true
		l.queue.move(r, waiting)
	}
	return nil
}

// markQueued reports that a prompt waits. The evidence is for one that had been handed over.
func (l *Ledger) markQueued(r *record, evidence string) {
	if r.Status != domain.StatusQueued {
		l.saveKey(r, domain.StatusQueued)
		l.setStatus(r, domain.StatusQueued, evidence)
	}
}

// taken records that the host has submitted a prompt, and learns from that which way works.
func (l *Ledger) taken(r *record) {
	t := r.ticket
	switch {
	case l.options.Inbox:
	case t == nil:
		l.setWay(domain.WayChannel, "")
	case t.relayed && !t.arrived:
		if l.way == domain.WayNone {
			l.setWay(domain.WayRelay, "")
		}
	case t.pushed:
		l.setWay(domain.WayChannel, "")
	}
	if t.isStillOurs() {
		l.saveKey(r, domain.StatusWritten)
	}
	l.queue.remove(r)
}

// dropFromQueue ends a prompt that the host does not have.
func (l *Ledger) dropFromQueue(r *record, cause string) {
	l.queue.remove(r)
	r.Status, r.Unanswered = domain.StatusNotSent, cause
	l.report(domain.PromptEvent{Update: r.unanswered(), Withdrawn: true})
}

func (l *Ledger) closeQueue() {
	for _, r := range slices.Concat(l.queue.handedOver, l.queue.waiting) {
		switch {
		case r.ticket.isStillOurs():
			l.saveKey(r, domain.StatusNotSent)
			l.dropFromQueue(r, domain.CauseQueueEnded)
		case r.ticket.sent:
			l.queue.remove(r)
			if l.options.Hooks {
				l.GiveUp(r.ID, domain.CauseNeverTaken)
			}
		}
	}
}

func (l *Ledger) saveKey(r *record, status domain.Status) {
	if r.ticket.KeyDigest != "" && l.options.SaveIdempotencyKey != nil {
		l.options.SaveIdempotencyKey(r.ticket.KeyDigest, r.ID, status)
	}
}

func (l *Ledger) setWay(way domain.Way, cause string) { l.way, l.wayCause = way, cause }

// isLive reports whether a prompt is in the queue or in the running turn.
func (l *Ledger) isLive(r *record) bool {
	return r.ticket != nil && r.ticket.place != left || l.standings[r].Running
}
