package domain

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// ErrStopping marks a wait that ended because the server is stopping.
var ErrStopping = errors.New("the server is shutting down")

var statusOrder = []Status{"", StatusPending, StatusWritten, StatusSeen, StatusAnswered}

// Ledger keeps the receipts of recent prompts, and none of their text. It
// follows the host's turns, to give each prompt its answer or the reason why it
// gets none. It is not safe for concurrent use, and its callbacks must not call it.
type Ledger struct {
	changed  func(id string, status Status, evidence string)
	observer func(PromptEvent)
	turns    turns.Machine
	activity Activity

	byID  map[string]*record
	byKey map[string]*record
	// recent holds the latest prompts, oldest first; awaited, older ones that someone still waits for.
	recent, awaited []*record
	// replyBytes counts the work too.
	replyBytes int
	openSteps  []openStep
}

type record struct {
	Receipt
	sender       Sender
	key          string // with the sender's name
	expectsReply bool
	// wantsMessage is set while a turn's last message would answer the prompt, or correct such an answer.
	wantsMessage bool
	// over is set once the turn of a prompt that expects no reply has ended.
	over bool
	// stopWanted is set from a request to stop until the prompt is next submitted.
	stopWanted bool
	diffBytes  int
	replyBytes int
	holds      int
	watchers   []*func(Update)
}

// NewLedger returns an empty ledger. Pass it nil: its callback is deprecated, in favour of [Ledger.Observe].
func NewLedger(
	// changed, if not nil, hears of each status after written.
	//
	// Deprecated: use [Ledger.Observe], which gets every event.
	changed func(id string, status Status, evidence string),
) *Ledger {
	return &Ledger{changed: changed, activity: Activity{State: ActivityUnknown}, byID: map[string]*record{}, byKey: map[string]*record{}}
}

// Observe makes observer the one function that gets every event from now on.
func (l *Ledger) Observe(observer func(PromptEvent)) { l.observer = observer }

// Open is [Ledger.OpenFrom] for a script's prompt.
func (l *Ledger) Open(id, idempotencyKey string, expectsReply bool) (earlier string) {
	return l.OpenFrom(Sender{}, id, idempotencyKey, expectsReply)
}

// OpenFrom records a prompt that is about to be sent, so that no reply can overtake it.
// If its sender has used its key, OpenFrom records nothing and returns the id that has it.
func (l *Ledger) OpenFrom(sender Sender, id, idempotencyKey string, expectsReply bool) (earlier string) {
	r := &record{Receipt: Receipt{ID: id}, sender: sender, expectsReply: expectsReply}
	if idempotencyKey != "" {
		r.key = sender.name() + " " + idempotencyKey
		if first := l.byKey[r.key]; first != nil {
			return first.ID
		}
		l.byKey[r.key] = r
	}
	l.byID[id] = r
	return ""
}

// Restore takes a prompt back from the history, so that it can be awaited and answered. It reports no event.
func (l *Ledger) Restore(entry HistoryEntry) {
	if l.byID[entry.ID] != nil {
		return
	}
	r := &record{Receipt: entry.Receipt(), sender: entry.From(), expectsReply: entry.ExpectsReply, over: !entry.ExpectsReply}
	r.Replies = slices.Clone(r.Replies)
	for _, reply := range r.Replies {
		r.replyBytes += len(reply.Text) + replyOverhead
	}
	l.makeRoom(r.size(), nil)
	l.replyBytes += r.size()
	l.byID[r.ID] = r
	l.keep(r)
}

// Withdraw forgets a prompt that was not delivered, and frees its key.
func (l *Ledger) Withdraw(id string) {
	if r := l.byID[id]; r != nil {
		l.forget(r, PromptEvent{Update: Update{Error: ErrUnavailable.Error()}, Withdrawn: true})
	}
}

// Advance moves a prompt on to status, and never back.
func (l *Ledger) Advance(id string, status Status, evidence string) {
	if r := l.byID[id]; r != nil {
		l.advance(r, status, evidence)
	}
}

// Reply records the model's answer to a prompt, or a progress note.
func (l *Ledger) Reply(id string, reply Reply) error {
	r := l.byID[id]
	if r == nil {
		return unknownPrompt(id)
	}
	if err := l.reply(r, reply, "reply tool"); err != nil {
		return err
	}
	if reply.Final {
		r.wantsMessage = false
	}
	return nil
}

// GiveUp records why no answer is coming to a prompt, unless it has one. A later reply still counts.
func (l *Ledger) GiveUp(id, cause string) {
	if r := l.byID[id]; r != nil && r.Status != StatusAnswered && r.Unanswered == "" {
		r.Unanswered = cause
		l.report(r, PromptEvent{Update: r.unanswered()})
	}
}

// GiveUpAll does as [Ledger.GiveUp] for every delivered prompt that expects a reply.
func (l *Ledger) GiveUpAll(cause string) {
	l.failSteps(func(turns.Step) bool { return true })
	for _, id := range slices.Sorted(maps.Keys(l.byID)) {
		if r := l.byID[id]; r.expectsReply && r.Status != "" && r.Status != StatusPending {
			l.GiveUp(id, cause)
		}
	}
}

// Clear forgets every prompt but those that are still open, and of those all that Claude has said so far. It returns their ids, sorted.
func (l *Ledger) Clear() (open []string) {
	l.turns.ForgetMessages()
	l.openSteps = nil
	for _, id := range slices.Sorted(maps.Keys(l.byID)) {
		switch r := l.byID[id]; {
		case r.Status == "": // it is not in the history yet
		case r.Status == StatusPending || r.awaitsAnswer() && r.Unanswered == "":
			l.dropReplies(r)
			open = append(open, id)
		default:
			l.evict(r, "the history was deleted")
		}
	}
	return open
}

// Has reports whether [Ledger.Lookup] would find a prompt, without copying its replies.
func (l *Ledger) Has(id string) bool { return l.byID[id] != nil }

// Lookup returns a prompt's receipt. Its status is empty while it is being sent.
func (l *Ledger) Lookup(id string) (Receipt, error) {
	r := l.byID[id]
	if r == nil {
		return Receipt{}, unknownPrompt(id)
	}
	return Receipt{id, r.Status, append([]Reply{}, r.Replies...), r.Unanswered, r.Work}, nil
}

// SenderOf returns a prompt's sender, and false if the ledger does not have the prompt.
func (l *Ledger) SenderOf(id string) (Sender, bool) {
	if r := l.byID[id]; r != nil {
		return r.sender, true
	}
	return Sender{}, false
}

// Hold keeps a prompt that has no answer past the latest 1,000, until release is
// called. It returns what is known of the prompt so far, as updates.
func (l *Ledger) Hold(id string) (known []Update, release func(), err error) {
	r := l.byID[id]
	if r == nil {
		return nil, nil, unknownPrompt(id)
	}
	if r.Status != "" {
		known = append(known, r.status())
	}
	for _, reply := range r.Replies {
		known = append(known, Update{Kind: UpdateReply, PromptID: id, Text: reply.Text, Final: reply.Final})
	}
	if r.Unanswered != "" {
		known = append(known, r.unanswered())
	} else if r.over && r.Status != StatusAnswered {
		known = append(known, r.noneExpected())
	}
	r.holds++
	released := false
	return known, func() {
		if !released {
			released = true
			r.holds--
		}
	}, nil
}

// Watch holds a prompt, and calls watcher with what is known of it and then with
// each update, until stop is called or the prompt is forgotten.
//
// Deprecated: use [Ledger.Hold] for what is known, and [Ledger.Observe] for what follows.
func (l *Ledger) Watch(id string, watcher func(Update)) (stop func(), err error) {
	known, release, err := l.Hold(id)
	if err != nil {
		return nil, err
	}
	for _, update := range known {
		watcher(update)
	}
	r := l.byID[id]
	r.watchers = append(r.watchers, &watcher)
	return func() {
		release()
		r.watchers = slices.DeleteFunc(r.watchers, func(w *func(Update)) bool { return w == &watcher })
	}, nil
}

func unknownPrompt(id string) error {
	return fmt.Errorf("%w: %.64q is not among this server's latest %s", ErrUnknownPrompt, id, units.Count(keptPrompts))
}

func (r *record) awaitsAnswer() bool { return r.expectsReply && r.Status != StatusAnswered }

func (r *record) status() Update { return Update{Kind: UpdateStatus, PromptID: r.ID, Status: r.Status} }

func (r *record) unanswered() Update {
	return Update{Kind: UpdateUnanswered, PromptID: r.ID, Status: r.Status, Error: r.Unanswered}
}

func (r *record) noneExpected() Update {
	return Update{Kind: UpdateUnanswered, PromptID: r.ID, Status: r.Status, Error: "the prompt asked for no answer, and its turn has ended"}
}

func (l *Ledger) report(r *record, event PromptEvent) {
	for _, watcher := range r.watchers {
		(*watcher)(event.Update)
	}
	if l.observer != nil {
		l.observer(event)
	}
}

// advance reports every status on the way, except pending, which most prompts skip.
func (l *Ledger) advance(r *record, to Status, evidence string) {
	from, target := slices.Index(statusOrder, r.Status), slices.Index(statusOrder, to)
	for next := from + 1; next <= target; next++ {
		status := statusOrder[next]
		if status == StatusPending && next != target {
			continue
		}
		r.Status, r.Unanswered = status, ""
		if status == StatusPending || status == StatusWritten {
			l.report(r, PromptEvent{Update: r.status()})
			continue
		}
		l.report(r, PromptEvent{Update: r.status(), Evidence: evidence})
		if l.changed != nil {
			l.changed(r.ID, status, evidence)
		}
	}
	if from == 0 && target > 0 {
		l.keep(r)
	}
}

func (l *Ledger) reply(r *record, reply Reply, evidence string) error {
	if reply.Text == "" {
		return errors.New("the reply has no text")
	}
	if r.replyBytes+len(reply.Text) > maxRepliesToOne {
		return overLimit("the replies to one prompt may be %s", units.Bytes(maxRepliesToOne))
	}
	size := len(reply.Text) + replyOverhead
	l.advance(r, StatusSeen, evidence)
	l.makeRoom(size, r)
	r.Replies, r.Unanswered = append(r.Replies, reply), ""
	r.replyBytes += size
	l.replyBytes += size
	if reply.Final {
		l.advance(r, StatusAnswered, evidence)
	}
	l.report(r, PromptEvent{Update: Update{Kind: UpdateReply, PromptID: r.ID, Text: reply.Text, Final: reply.Final}, Evidence: evidence})
	return nil
}
