// Package ledger keeps the state of a server's latest prompts: which wait in the queue,
// which way each goes to the model, and its status, work and replies.
//
// A prompt passes through these statuses:
//
//	Status     The prompt                                     Next
//	queued     waits for a turn of its own, or for a fetch    written, seen or not-sent
//	pending    is partly written to the host                  written or not-sent
//	written    was pushed, or the relay has it                seen; or queued again, if the push was dropped
//	seen       is in the conversation                         answered; or queued again, if its fetch was cancelled
//	answered   has a final reply
//	not-sent   was withdrawn, or its server or write ended
//
// A prompt of any status but answered may also have a cause for getting no answer.
//
// The ledger has no clock. Its caller passes the time, and calls [Ledger.Tick] after every change.
package ledger

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/schema"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Options say what is known of the session at the start. The callbacks may be nil, and must not call the ledger.
type Options struct {
	// Inbox means that the model fetches prompts, and none is pushed.
	Inbox bool
	// Hooks means that the session will report its turns. Its first event says so too.
	Hooks bool
	// CanAskHost means that the caller answers [Tasks].AskHost.
	CanAskHost bool
	// WhyNotTaken gives the likely reason, and its fix, when the session takes no push and the relay is not there.
	WhyNotTaken func() string
	// SaveIdempotencyKey stores what the queue has done with a prompt that has an idempotency key.
	// The key of a parcel that the ledger hands to its caller is the caller's to store.
	SaveIdempotencyKey func(digest, promptID string, status domain.Status)
	// Observe gets every event.
	Observe func(domain.PromptEvent)
}

// Ledger keeps the receipts of recent prompts, and their text only until the host has taken them.
// It is not safe for concurrent use.
type Ledger struct {
	options Options
	turns   turns.Machine
	queue   queue
	host    hostReports
	relay   relay
	inbox   inbox
	// lastPushed is the latest prompt that went with no hooks to tell of its turn.
	lastPushed *record

	// way and wayCause are as in [domain.Delivery].
	way      domain.Way
	wayCause string
	// These three are what the observer was last told.
	activity  domain.Activity
	delivery  domain.Delivery
	standings map[*record]domain.Standing
	// questions has those that are open, by the prompt in whose turn Claude asks them.
	questions map[string]domain.Questions

	byID  map[string]*record
	byKey map[string]*record
	// recent holds the latest prompts, oldest first; awaited, older ones that are still in use.
	recent, awaited []*record
	// replyBytes counts the work too.
	replyBytes int
	openSteps  []openStep
}

type record struct {
	domain.Receipt
	sender       domain.Sender
	key          string // with the sender's name
	content      string // a digest of what was sent under the key
	expectsReply bool
	tab          domain.Tab
	// schema, if set, is the one that the answer must fit.
	schema string
	// ticket is nil for a prompt that this run pushed with no hooks to tell what became of it.
	ticket *ticket
	// kept is set once the record counts among the recent ones.
	kept bool
	// wantsMessage is set while a turn's last message would answer the prompt, or correct such an answer.
	wantsMessage bool
	// over is set once the turn of a prompt that expects no reply has ended.
	over bool
	// stopWanted is set from a request to stop until the prompt is next submitted.
	stopWanted bool
	// cleared is set if the history was deleted while the prompt was open.
	cleared    bool
	replyBytes int
	holds      int
}

// New returns an empty ledger.
func New(options Options) *Ledger {
	l := &Ledger{
		options: options, way: domain.WayUnknown, activity: domain.Activity{State: domain.ActivityUnknown},
		byID: map[string]*record{}, byKey: map[string]*record{}, questions: map[string]domain.Questions{},
	}
	if options.Inbox {
		l.way = domain.WayInbox
	}
	l.delivery = domain.Delivery{Way: l.way, Hooks: options.Hooks}
	return l
}

// senderName tells senders apart. All scripts are one sender, and so is the console under any of its addresses.
func senderName(sender domain.Sender) string {
	if sender.IsPage() {
		return sender.Origin
	}
	return sender.Kind()
}

// Open records a prompt that is about to be sent, so that no reply can overtake it.
// If its sender has used its key, Open records nothing. It then returns the id that has the key, and whether that had other content.
func (l *Ledger) Open(sender domain.Sender, id, idempotencyKey, contentDigest string, expectsReply bool) (earlier string, differs bool) {
	r := &record{Receipt: domain.Receipt{ID: id}, sender: sender, expectsReply: expectsReply}
	if idempotencyKey != "" {
		r.key, r.content = senderName(sender)+" "+idempotencyKey, contentDigest
		if first := l.byKey[r.key]; first != nil {
			return first.ID, first.content != contentDigest
		}
		l.byKey[r.key] = r
	}
	l.byID[id] = r
	return "", false
}

// RequireSchema has an open prompt take only an answer that fits a schema, which must compile. An empty one asks for nothing.
func (l *Ledger) RequireSchema(id, schema string) { l.byID[id].schema = schema }

// Restore takes a prompt back from the history, so that it can be awaited and answered. It reports no event.
func (l *Ledger) Restore(entry domain.HistoryEntry) {
	if l.byID[entry.ID] != nil {
		return
	}
	r := &record{Receipt: entry.Receipt(), sender: entry.From(), expectsReply: entry.ExpectsReply, over: !entry.ExpectsReply, schema: entry.Schema}
	r.Replies, r.ticket = slices.Clone(r.Replies), &ticket{}
	for _, reply := range r.Replies {
		r.replyBytes += len(reply.Text) + replyOverhead
	}
	l.makeRoom(r.size(), nil)
	l.replyBytes += r.size()
	l.byID[r.ID] = r
	l.keep(r)
}

// Withdraw forgets a prompt that was not delivered, and frees its key. The cause is for one whose sender has been given its id.
func (l *Ledger) Withdraw(id, cause string) {
	r := l.byID[id]
	if r == nil {
		return
	}
	if r.Status != "" {
		r.Status = domain.StatusNotSent
	}
	l.forget(r, domain.PromptEvent{Update: domain.Update{Error: fmt.Sprintf("%v: %s", domain.ErrUnavailable, cause)}, Withdrawn: true})
}

// Pending records that a prompt's write has begun, and that the host has stopped reading.
func (l *Ledger) Pending(id string) {
	if r := l.byID[id]; r != nil {
		l.advance(r, domain.StatusPending, "")
	}
}

// Written records that a prompt's push is in the host's pipe.
func (l *Ledger) Written(id string) {
	if r := l.byID[id]; r != nil {
		if r.ticket != nil {
			r.ticket.sent = true
		}
		l.advance(r, domain.StatusWritten, "")
	}
}

// Reply records the model's answer to a prompt, or a progress note.
func (l *Ledger) Reply(id string, reply domain.Reply) error {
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
	if r := l.byID[id]; r != nil && r.Status != domain.StatusAnswered && r.Unanswered == "" {
		r.Unanswered = cause
		l.report(domain.PromptEvent{Update: r.unanswered()})
	}
}

// Close ends the queue, and tells every prompt that is still open that the server has stopped.
func (l *Ledger) Close() {
	l.failSteps(func(turns.Step) bool { return true })
	l.closeQueue()
	for _, id := range slices.Sorted(maps.Keys(l.byID)) {
		if r := l.byID[id]; r.expectsReply && r.Status != "" && r.Status != domain.StatusPending {
			l.GiveUp(id, domain.CauseStopped)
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
		case l.IsOpen(id):
			l.dropReplies(r)
			r.cleared = true
			open = append(open, id)
		default:
			l.evict(r, "the history was deleted")
		}
	}
	return open
}

// IsOpen reports whether a prompt is on its way to the model, is in a running turn, or waits for its answer.
func (l *Ledger) IsOpen(id string) bool {
	r := l.byID[id]
	return r != nil && (r.Status == domain.StatusPending || l.isLive(r) || r.awaitsAnswer() && r.Unanswered == "")
}

// Has reports whether [Ledger.Lookup] would find a prompt, without copying its replies.
func (l *Ledger) Has(id string) bool { return l.byID[id] != nil }

// Lookup returns a prompt's receipt. Its status is empty while it is being sent.
func (l *Ledger) Lookup(id string) (domain.Receipt, error) {
	r := l.byID[id]
	if r == nil {
		return domain.Receipt{}, unknownPrompt(id)
	}
	receipt := r.Receipt
	receipt.Replies, receipt.Standing = append([]domain.Reply{}, r.Replies...), l.standings[r]
	return receipt, nil
}

// SenderOf returns a prompt's sender, and false if the ledger does not have the prompt.
func (l *Ledger) SenderOf(id string) (domain.Sender, bool) {
	if r := l.byID[id]; r != nil {
		return r.sender, true
	}
	return domain.Sender{}, false
}

// Hold keeps a prompt that has no answer past the latest 1,000, until release is
// called. It returns what is known of the prompt so far, as updates.
func (l *Ledger) Hold(id string) (known []domain.Update, release func(), err error) {
	r := l.byID[id]
	if r == nil {
		return nil, nil, unknownPrompt(id)
	}
	if r.Status != "" {
		known = append(known, r.statusUpdate(l.standings[r]))
	}
	for _, reply := range r.Replies {
		known = append(known, domain.Update{Kind: domain.UpdateReply, PromptID: id, Text: reply.Text, Final: reply.Final})
	}
	if r.Unanswered != "" {
		known = append(known, r.unanswered())
	} else if r.over && r.Status != domain.StatusAnswered {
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

func unknownPrompt(id string) error {
	return fmt.Errorf("%w: %.64q is not among this server's latest %s", domain.ErrUnknownPrompt, id, units.Count(keptPrompts))
}

func (r *record) awaitsAnswer() bool { return r.expectsReply && r.Status != domain.StatusAnswered }

func (r *record) isTaken() bool {
	return r.Status == domain.StatusSeen || r.Status == domain.StatusAnswered
}

func (r *record) statusUpdate(standing domain.Standing) domain.Update {
	return domain.Update{Kind: domain.UpdateStatus, PromptID: r.ID, Status: r.Status, Position: standing.Position, Waiting: standing.Waiting, Questions: standing.Questions}
}

func (r *record) unanswered() domain.Update {
	return domain.Update{Kind: domain.UpdateUnanswered, PromptID: r.ID, Status: r.Status, Error: r.Unanswered}
}

func (r *record) noneExpected() domain.Update {
	update := r.unanswered()
	update.Error = "the prompt asked for no answer, and its turn has ended"
	return update
}

func (l *Ledger) report(event domain.PromptEvent) {
	if l.options.Observe != nil {
		l.options.Observe(event)
	}
}

// rank orders the statuses. Those before pending have none.
var rank = map[domain.Status]int{domain.StatusPending: 1, domain.StatusWritten: 2, domain.StatusSeen: 3, domain.StatusAnswered: 4}

// advance moves a prompt on to a status, and never back. A reply can overtake the news of
// its prompt's write, so the statuses on the way are reported too.
func (l *Ledger) advance(r *record, to domain.Status, evidence string) {
	if rank[r.Status] >= rank[to] {
		return
	}
	switch to {
	case domain.StatusAnswered:
		l.advance(r, domain.StatusSeen, evidence)
	case domain.StatusSeen:
		if !l.options.Inbox {
			l.advance(r, domain.StatusWritten, "")
		}
		l.taken(r)
	}
	l.setStatus(r, to, evidence)
}

func (l *Ledger) setStatus(r *record, status domain.Status, evidence string) {
	r.Status, r.Unanswered = status, ""
	l.report(domain.PromptEvent{Update: r.statusUpdate(domain.Standing{}), Evidence: evidence})
	if !r.kept {
		l.keep(r)
	}
}

func (l *Ledger) reply(r *record, reply domain.Reply, evidence string) error {
	if reply.Text == "" {
		return errors.New("the reply has no text")
	}
	if reply.Final && r.schema != "" {
		wanted, err := schema.CompileAnswer([]byte(r.schema))
		if err == nil {
			reply.Text, err = wanted.Fit(reply.Text)
		}
		if err != nil {
			return fmt.Errorf("it does not fit the prompt's schema: %.1000s", err.Error())
		}
	}
	if r.replyBytes+len(reply.Text) > maxRepliesToOne {
		return fmt.Errorf("%w: the replies to one prompt may be %s", domain.ErrLimit, units.Bytes(maxRepliesToOne))
	}
	size := len(reply.Text) + replyOverhead
	l.advance(r, domain.StatusSeen, evidence)
	l.makeRoom(size, r)
	r.Replies, r.Unanswered = append(r.Replies, reply), ""
	r.replyBytes += size
	l.replyBytes += size
	if reply.Final {
		l.advance(r, domain.StatusAnswered, evidence)
	}
	l.report(domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateReply, PromptID: r.ID, Text: reply.Text, Final: reply.Final}, Evidence: evidence})
	return nil
}
