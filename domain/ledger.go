package domain

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

// Records are bounded by count and replies by size, to under 8 MiB together.
const (
	keptPrompts      = 1000
	keptWhileAwaited = 2048
	maxReplyBytes    = 6 << 20
	maxRepliesToOne  = 4 << 20
	replyOverhead    = 48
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
	replyBytes      int
}

type record struct {
	Receipt
	key          string
	expectsReply bool
	replyBytes   int
	holds        int
	watchers     []*func(Update)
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

// Open records a prompt that is about to be sent, so that no reply can overtake
// it. If its key is taken, Open records nothing and returns the id that has it.
func (l *Ledger) Open(id, idempotencyKey string, expectsReply bool) (earlier string) {
	if first := l.byKey[idempotencyKey]; first != nil {
		return first.ID
	}
	r := &record{Receipt: Receipt{ID: id}, key: idempotencyKey, expectsReply: expectsReply}
	l.byID[id] = r
	if idempotencyKey != "" {
		l.byKey[idempotencyKey] = r
	}
	return ""
}

// Restore takes a prompt back from the history, so that it can be awaited and answered. It reports no event.
func (l *Ledger) Restore(entry HistoryEntry) {
	if l.byID[entry.ID] != nil {
		return
	}
	r := &record{Receipt: Receipt{entry.ID, entry.Status, slices.Clone(entry.Replies), entry.Unanswered}}
	for _, reply := range r.Replies {
		r.replyBytes += len(reply.Text) + replyOverhead
	}
	l.makeRoom(r.replyBytes, nil)
	l.replyBytes += r.replyBytes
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
		l.turns.Release(id)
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
	for _, id := range slices.Sorted(maps.Keys(l.byID)) {
		if r := l.byID[id]; r.expectsReply && r.Status != "" && r.Status != StatusPending {
			l.GiveUp(id, cause)
		}
	}
}

// Hook applies what a Claude Code hook reported.
func (l *Ledger) Hook(hook HookEvent) {
	event, ok := hook.turnEvent()
	if !ok {
		return
	}
	if r := l.byID[hook.PromptID]; r != nil && event.Kind == turns.Typed {
		event.Kind = turns.Prompted
		l.markSeen(r, "UserPromptSubmit hook")
		if r.awaitsAnswer() {
			event.Prompt = r.ID
		}
	}
	if event.Session != "" {
		l.applyOutcomes(l.turns.Apply(event))
	}
}

// HostState takes the host's own report of its state, which was asked for at the
// given time. With [ActivityUnknown], what waited for it is decided by the hooks alone.
func (l *Ledger) HostState(state ActivityState, asked time.Time) {
	l.applyOutcomes(l.turns.HostState(turns.State(state), asked))
}

// Undecided reports whether some prompt's outcome waits only for [Ledger.HostState].
func (l *Ledger) Undecided() bool { return l.turns.Undecided() }

// Fetched records that an inbox call, which began at the given time, handed a prompt to the model.
func (l *Ledger) Fetched(id string, callBegan time.Time) {
	r := l.byID[id]
	if r == nil {
		return
	}
	l.markSeen(r, "inbox tool")
	if r.awaitsAnswer() {
		l.turns.Fetch(id, callBegan)
	}
}

// Unfetch takes back [Ledger.Fetched] for a call whose result the host threw away.
// It reports false if the model has replied, and so did get the prompt.
func (l *Ledger) Unfetch(id string) bool {
	r := l.byID[id]
	if r == nil {
		return true
	}
	if len(r.Replies) > 0 {
		return false
	}
	l.turns.Release(id)
	r.Status, r.Unanswered = StatusWritten, ""
	l.report(r, PromptEvent{Update: r.status()})
	return true
}

// Activity returns what Claude is doing.
func (l *Ledger) Activity() Activity { return l.activity }

// PendingNote returns the progress note of a prompt whose background work still runs, or "".
func (l *Ledger) PendingNote(id string) string { return l.turns.PendingNote(id) }

// Has reports whether [Ledger.Lookup] would find a prompt, without copying its replies.
func (l *Ledger) Has(id string) bool { return l.byID[id] != nil }

// Lookup returns a prompt's receipt. Its status is empty while it is being sent.
func (l *Ledger) Lookup(id string) (Receipt, error) {
	r := l.byID[id]
	if r == nil {
		return Receipt{}, unknownPrompt(id)
	}
	return Receipt{id, r.Status, append([]Reply{}, r.Replies...), r.Unanswered}, nil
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

func (l *Ledger) report(r *record, event PromptEvent) {
	for _, watcher := range r.watchers {
		(*watcher)(event.Update)
	}
	if l.observer != nil {
		l.observer(event)
	}
}

// applyOutcomes records what the turn machine has concluded, and any change of activity.
func (l *Ledger) applyOutcomes(outcomes []turns.Outcome) {
	for _, outcome := range outcomes {
		r := l.byID[outcome.Prompt]
		if r == nil {
			continue
		}
		if outcome.Verdict == turns.NoAnswer {
			l.GiveUp(r.ID, outcome.Text)
			continue
		}
		reply := Reply{Text: outcome.Text, Final: outcome.Verdict == turns.Answer}
		if err := l.reply(r, reply, "Stop hook"); err != nil && reply.Final {
			l.GiveUp(r.ID, "the turn's last message was not kept: "+err.Error())
		}
	}
	state, tool := l.turns.Activity()
	if now := (Activity{ActivityState(state), tool}); now != l.activity {
		l.activity = now
		if l.observer != nil {
			l.observer(PromptEvent{Update: Update{Kind: UpdateActivity, Activity: now}})
		}
	}
}

// markSeen also reopens a prompt that was given up, as when the user submits it again after Esc.
func (l *Ledger) markSeen(r *record, evidence string) {
	if r.Status == StatusSeen && r.Unanswered != "" {
		r.Status = StatusWritten
	}
	l.advance(r, StatusSeen, evidence)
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

// keep adds a delivered prompt and lets the oldest go.
func (l *Ledger) keep(r *record) {
	l.recent = append(l.recent, r)
	if len(l.recent) <= keptPrompts {
		return
	}
	oldest := removeFirst(&l.recent)
	if oldest.holds > 0 && oldest.Status != StatusAnswered {
		l.awaited = append(l.awaited, oldest)
		if len(l.awaited) <= keptWhileAwaited {
			return
		}
		oldest = removeFirst(&l.awaited)
	}
	l.evict(oldest, "too many came after it")
}

func removeFirst(records *[]*record) *record {
	first := (*records)[0]
	(*records)[0] = nil // or the slice's memory would keep it alive
	*records = (*records)[1:]
	return first
}

// makeRoom forgets the oldest prompts that have replies, answered ones first, until size more bytes fit.
func (l *Ledger) makeRoom(size int, spare *record) {
	for _, answered := range []bool{true, false} {
		for _, records := range [][]*record{l.awaited, l.recent} {
			for _, r := range records {
				if l.replyBytes+size <= maxReplyBytes {
					return
				}
				if r != spare && r.replyBytes > 0 && (r.Status == StatusAnswered) == answered {
					l.evict(r, "later replies took its room")
				}
			}
		}
	}
}

func (l *Ledger) evict(r *record, why string) {
	l.forget(r, PromptEvent{Update: Update{Error: "the prompt is no longer kept: " + why}})
}

// forget removes a record. Its last event is reported if it is a withdrawal, or if anyone may be waiting for one.
func (l *Ledger) forget(r *record, last PromptEvent) {
	if l.byID[r.ID] != r {
		return
	}
	if last.Withdrawn || r.holds > 0 || r.awaitsAnswer() && r.Unanswered == "" {
		last.Kind, last.PromptID, last.Status, last.Last = UpdateUnanswered, r.ID, r.Status, true
		l.report(r, last)
	}
	if r.expectsReply {
		l.turns.Release(r.ID)
	}
	delete(l.byID, r.ID)
	delete(l.byKey, r.key)
	l.replyBytes -= r.replyBytes
	r.Replies, r.replyBytes, r.watchers = nil, 0, nil
}
