package ledger

import (
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// pushPatience is how long an idle session has to take a push, before the relay gets the prompt.
	pushPatience = 2 * time.Second
	// patience is how long it has to take a prompt at all.
	patience = 5 * time.Second
)

const (
	causeNotTaken    = "Claude Code is idle, and has not taken the prompt from the channel. "
	causeRelaySilent = "Claude Code is idle, and has not taken the prompt from the relay. Run `/mcp reconnect aiui` in Claude Code, or restart it."
	causeUnreported  = "Claude Code took the prompt, but no hook reported its turn, so only the reply tool can answer it"
	// defaultAdvice is for a server that knows nothing of how its session was started.
	defaultAdvice = "Channels are probably off for it. Start it with `aiui-claude-channel claude`, whose relay works without them."
)

// Tasks is what [Ledger.Tick] asks of its caller.
type Tasks struct {
	// Push has the prompts to push now, in order. Each needs an outcome, as after [Ledger.Admit].
	Push []Parcel
	// AskHost asks for one call of [Ledger.HostState].
	AskHost bool
	// Next is when Tick must be called again, if nothing changes before. It is zero if there is nothing to wait for.
	Next time.Time
}

// due reports whether a time has come. If it has not, the next tick is no later than that.
func (t *Tasks) due(at, now time.Time) bool {
	if now.Before(at) && (t.Next.IsZero() || at.Before(t.Next)) {
		t.Next = at
	}
	return !now.Before(at)
}

// Tick hands over the prompts that may go, and ends the waits that have run out. isWatched reports
// whether anyone waits for the session or looks at it, which makes a lost event worth looking for.
func (l *Ledger) Tick(now time.Time, isWatched func() bool) (tasks Tasks) {
	l.followHost(&tasks, now, isWatched)
	if !l.options.Inbox && !l.queue.isEmpty() {
		l.runClocks(&tasks, now)
		l.handOverNext(&tasks, now)
		l.runClocks(&tasks, now) // for those that were handed over just now
		l.askIfQueueWaits(&tasks, now)
	}
	l.reportStandings(now)
	return tasks
}

func (l *Ledger) handOverNext(tasks *Tasks, now time.Time) {
	for _, r := range slices.Clone(l.queue.waiting) {
		switch {
		case !l.mayGo(r, now):
			l.markQueued(r, "Claude Code did not take it")
		case l.goesByRelay(r, now):
			l.handOver(r, domain.WayRelay)
		default:
			l.handOver(r, domain.WayChannel)
			tasks.Push = append(tasks.Push, r.ticket.Parcel)
		}
	}
}

// mayGo reports whether a waiting prompt may be handed over just now.
func (l *Ledger) mayGo(r *record, now time.Time) bool {
	if r.ticket.Now {
		return !l.goesByRelay(r, now) || !l.relay.Refusing
	}
	return l.isNext(r, now) && l.hostHold(now) == ""
}

// isNext reports whether a prompt waits for nothing but the host's falling idle.
func (l *Ledger) isNext(r *record, now time.Time) bool {
	q := &l.queue
	return len(q.handedOver) == 0 && len(q.waiting) > 0 && q.waiting[0] == r && !r.ticket.afterError && !l.isInterrupted(now)
}

func (l *Ledger) isInterrupted(now time.Time) bool {
	return l.turns.Interrupted() || l.relay.isConnected(now) && l.relay.Refusing
}

// goesByRelay reports which way a waiting prompt takes. One that was pushed is never pushed again, since both could arrive.
func (l *Ledger) goesByRelay(r *record, now time.Time) bool {
	return r.ticket.pushed || l.way == domain.WayRelay && l.relay.isConnected(now)
}

func (l *Ledger) handOver(r *record, way domain.Way) {
	t := r.ticket
	t.way, t.sent, t.idleSince = way, false, time.Time{}
	t.pushed = t.pushed || way == domain.WayChannel
	l.queue.move(r, handedOver)
}

// runClocks times how long the session has been free to take each prompt that was handed over.
func (l *Ledger) runClocks(tasks *Tasks, now time.Time) {
	idle := !l.options.Hooks || l.hostHold(now) == ""
	for _, r := range slices.Clone(l.queue.handedOver) {
		t := r.ticket
		if isBeingWritten := t.way == domain.WayChannel && !t.sent; !idle || isBeingWritten {
			t.idleSince = time.Time{}
			continue
		}
		if t.idleSince.IsZero() {
			t.idleSince = now
		}
		if t.way == domain.WayChannel && t.refusal == "" && !r.stopWanted && l.relay.isConnected(now) {
			if tasks.due(t.idleSince.Add(pushPatience), now) {
				l.setWay(domain.WayRelay, "")
				t.Now = false // the turn that it was to join has ended
				l.queue.move(r, waiting)
			}
			continue
		}
		deadline := t.idleSince.Add(patience)
		if confirmed := l.confirmIdle(tasks, deadline, now); tasks.due(deadline, now) && confirmed {
			l.notTaken(r)
		}
	}
}

// notTaken ends the wait for a prompt that an idle session has left lying. A late arrival still counts.
func (l *Ledger) notTaken(r *record) {
	t := r.ticket
	cause := causeNotTaken + defaultAdvice
	switch {
	case t.arrived:
		l.advance(r, domain.StatusSeen, "relay")
		l.GiveUp(r.ID, causeUnreported)
		return
	case !l.options.Hooks:
		cause = causeStoppedBlind
	case r.stopWanted:
		cause = causeStoppedUntaken
	case t.refusal != "":
		cause = causeNotTaken + t.refusal
	case t.way == domain.WayRelay:
		cause = causeRelaySilent
	case l.options.WhyNotTaken != nil:
		cause = causeNotTaken + l.options.WhyNotTaken()
	}
	if !r.stopWanted {
		l.setWay(domain.WayNone, cause)
	}
	if r.Status == domain.StatusQueued && !t.pushed {
		l.saveKey(r, domain.StatusNotSent)
		l.Withdraw(r.ID, cause)
		return
	}
	l.queue.remove(r)
	l.advance(r, domain.StatusWritten, "")
	l.GiveUp(r.ID, cause)
}
