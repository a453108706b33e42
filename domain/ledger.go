package domain

import (
	"errors"
	"fmt"
	"slices"
)

// Records are bounded by count and replies by size, to under 8 MiB together.
const (
	keptPrompts       = 1000
	keptWhileAwaited  = 2048
	maxReplyBytes     = 6 << 20
	maxRepliesToOne   = 4 << 20
	replyOverhead     = 48
	maxSessionIDBytes = 128
)

var statusOrder = []Status{"", StatusPending, StatusWritten, StatusSeen, StatusAnswered}

// Ledger keeps the receipts of recent prompts, and none of their text.
// It is not safe for concurrent use.
type Ledger struct {
	changed func(id string, status Status, evidence string)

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
	session      string // the Claude Code session whose current turn holds this prompt
	replyBytes   int
	watchers     []*func(Update)
}

// NewLedger returns an empty ledger that reports each status after written to changed.
func NewLedger(changed func(id string, status Status, evidence string)) *Ledger {
	return &Ledger{changed: changed, byID: map[string]*record{}, byKey: map[string]*record{}}
}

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

// Withdraw forgets a prompt that was not delivered, and frees its key.
func (l *Ledger) Withdraw(id string) {
	if r := l.byID[id]; r != nil {
		l.forget(r, "the prompt was not delivered")
	}
}

// Advance moves a prompt on to status. A status never goes back.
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
	return l.reply(r, reply, "reply tool")
}

// Hook applies what a Claude Code hook reported. A turn's last message answers
// the prompts seen in that turn, unless the user has typed something since.
func (l *Ledger) Hook(event HookEvent) {
	session := cut(event.SessionID, maxSessionIDBytes)
	if r := l.byID[event.PromptID]; r != nil && !event.Stopped {
		r.session = session
		l.advance(r, StatusSeen, "UserPromptSubmit hook")
		return
	}
	for _, r := range slices.Concat(l.awaited, l.recent) {
		if session == "" || r.session != session {
			continue
		}
		r.session = ""
		if event.Stopped && r.expectsReply && r.Status != StatusAnswered {
			_ = l.reply(r, Reply{Text: event.Message, Final: true}, "Stop hook") // an empty or huge message is no answer
		}
	}
}

// Lookup returns a prompt's receipt. Its status is empty while it is being sent.
func (l *Ledger) Lookup(id string) (Receipt, error) {
	r := l.byID[id]
	if r == nil {
		return Receipt{}, unknownPrompt(id)
	}
	return Receipt{ID: id, Status: r.Status, Replies: append([]Reply{}, r.Replies...)}, nil
}

// Watch calls watcher with what is known of a prompt, then with each update,
// until stop is called or the prompt is forgotten. watcher must not call the ledger.
func (l *Ledger) Watch(id string, watcher func(Update)) (stop func(), err error) {
	r := l.byID[id]
	if r == nil {
		return nil, unknownPrompt(id)
	}
	if r.Status != "" {
		watcher(Update{Kind: UpdateStatus, PromptID: id, Status: r.Status})
	}
	for _, reply := range r.Replies {
		watcher(Update{Kind: UpdateReply, PromptID: id, Text: reply.Text, Final: reply.Final})
	}
	r.watchers = append(r.watchers, &watcher)
	return func() {
		r.watchers = slices.DeleteFunc(r.watchers, func(w *func(Update)) bool { return w == &watcher })
	}, nil
}

func unknownPrompt(id string) error {
	return fmt.Errorf("%w: %.64q is not among this server's latest 1,000", ErrUnknownPrompt, id)
}

func (l *Ledger) advance(r *record, to Status, evidence string) {
	from, target := slices.Index(statusOrder, r.Status), slices.Index(statusOrder, to)
	for next := from + 1; next <= target; next++ {
		status := statusOrder[next]
		if status == StatusPending && next != target {
			continue
		}
		r.Status = status
		r.tell(Update{Kind: UpdateStatus, PromptID: r.ID, Status: status})
		if status == StatusSeen || status == StatusAnswered {
			l.changed(r.ID, status, evidence)
		}
	}
	if from == 0 && target > 0 {
		l.keep(r)
	}
}

func (l *Ledger) reply(r *record, reply Reply, evidence string) error {
	size := len(reply.Text) + replyOverhead
	switch {
	case reply.Text == "":
		return errors.New("the reply has no text")
	case r.replyBytes+len(reply.Text) > maxRepliesToOne:
		return overLimit("the replies to one prompt may be 4 MiB")
	case l.byID[r.ID] != r:
		return unknownPrompt(r.ID)
	}
	l.advance(r, StatusSeen, evidence)
	l.makeRoom(size, r)
	r.Replies = append(r.Replies, reply)
	r.replyBytes += size
	l.replyBytes += size
	if reply.Final {
		l.advance(r, StatusAnswered, evidence)
	}
	r.tell(Update{Kind: UpdateReply, PromptID: r.ID, Text: reply.Text, Final: reply.Final})
	return nil
}

func (r *record) tell(update Update) {
	for _, watcher := range r.watchers {
		(*watcher)(update)
	}
}

// keep adds a delivered prompt and lets the oldest go.
func (l *Ledger) keep(r *record) {
	l.recent = append(l.recent, r)
	if len(l.recent) <= keptPrompts {
		return
	}
	oldest := l.recent[0]
	l.recent[0], l.recent = nil, l.recent[1:]
	if len(oldest.watchers) > 0 && oldest.Status != StatusAnswered {
		l.awaited = append(l.awaited, oldest)
		if len(l.awaited) <= keptWhileAwaited {
			return
		}
		oldest = l.awaited[0]
		l.awaited[0], l.awaited = nil, l.awaited[1:]
	}
	l.forget(oldest, "the prompt is no longer kept: too many came after it")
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
					l.forget(r, "the prompt is no longer kept: later replies took its room")
				}
			}
		}
	}
}

func (l *Ledger) forget(r *record, why string) {
	if l.byID[r.ID] != r {
		return
	}
	r.tell(Update{Kind: UpdateUnanswered, PromptID: r.ID, Status: r.Status, Error: why})
	delete(l.byID, r.ID)
	delete(l.byKey, r.key)
	l.replyBytes -= r.replyBytes
	r.Replies, r.replyBytes, r.watchers = nil, 0, nil
}
