package domain

import (
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/turns"
)

// Hook applies what a Claude Code hook reported, where that hook can tell the host nothing.
func (l *Ledger) Hook(hook HookEvent) { l.applyHook(hook, ToolUse{}, false) }

// Steer is like [Ledger.Hook] for a hook whose output the host obeys. It takes it that the order is passed on.
func (l *Ledger) Steer(hook HookEvent, use ToolUse) Order { return l.applyHook(hook, use, true) }

func (l *Ledger) applyHook(hook HookEvent, use ToolUse, takesOrders bool) Order {
	event, ok := hook.turnEvent()
	if !ok {
		return Order{}
	}
	event.TakesOrders = takesOrders
	if r := l.submitted(hook); r != nil && event.Kind == turns.Typed {
		// A stop counts once. Whoever submits the prompt again after that means it.
		event.StopWanted, r.stopWanted = r.stopWanted && r.Status != StatusSeen && r.Status != StatusAnswered, false
		if event.StopWanted && takesOrders && hook.PastedID == "" {
			l.GiveUp(r.ID, causeDequeued)
			return Order{Block: true}
		}
		l.markSeen(r, "UserPromptSubmit hook")
		event.Kind, event.Prompt, event.WithWords = turns.Prompted, r.enterTurn(), hook.PastedID != ""
	}
	if event.Session == "" {
		return Order{}
	}
	result := l.turns.Apply(event)
	switch {
	case event.Kind == turns.ToolBegan:
		l.beginStep(result.Step, event, use)
	case event.Kind == turns.ToolEnded:
		l.endStep(event, use)
	case use.Denied:
		l.denyStep(event)
	}
	l.applyOutcomes(result.Outcomes)
	return Order{Halt: result.Order.Halt, Withdrawn: result.Order.Withdrawn}
}

// submitted returns the prompt that a submission holds, or nil. A tag among typed words counts only
// as a page's, which then learns why it gets no answer. Any other sender would get the answer to those words.
func (l *Ledger) submitted(hook HookEvent) *record {
	if r := l.byID[hook.PastedID]; r != nil && r.sender.IsPage() {
		return r
	}
	return l.byID[hook.PromptID]
}

// enterTurn returns the prompt as the turn machine knows it.
func (r *record) enterTurn() turns.Prompt {
	r.wantsMessage, r.over = r.awaitsAnswer(), false
	return turns.Prompt{ID: r.ID, Sender: r.sender.name(), FromPage: r.sender.IsPage()}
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
	if r == nil { // it is forgotten, but it still joins the turn
		l.turns.Fetch(turns.Prompt{ID: id}, callBegan)
		return
	}
	l.markSeen(r, "inbox tool")
	l.turns.Fetch(r.enterTurn(), callBegan)
}

// Unfetch takes back [Ledger.Fetched] for a call whose result the host threw away.
// It reports false if the model has replied, and so did get the prompt, or if it has been stopped.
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
	if r.stopWanted {
		l.GiveUp(id, causeDequeued)
	}
	return !r.stopWanted
}

// Activity returns what Claude is doing.
func (l *Ledger) Activity() Activity { return l.activity }

// PendingNote returns the progress note of a prompt whose background work still runs, or "".
func (l *Ledger) PendingNote(id string) string { return l.turns.PendingNote(id) }

// applyOutcomes records what the turn machine has concluded, and any change of activity.
func (l *Ledger) applyOutcomes(outcomes []turns.Outcome) {
	l.failSteps(func(step turns.Step) bool { return !step.MayRun() })
	for _, outcome := range outcomes {
		if r := l.byID[outcome.Prompt]; r != nil {
			l.applyOutcome(r, outcome)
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

func (l *Ledger) applyOutcome(r *record, outcome turns.Outcome) {
	switch {
	case outcome.Verdict == turns.Cancelled:
		l.GiveUp(r.ID, outcome.Text)
	case !r.expectsReply:
		r.over = true
		if r.holds > 0 && r.Status != StatusAnswered {
			l.report(r, PromptEvent{Update: r.noneExpected(), Transient: true})
		}
	case !r.wantsMessage:
	case outcome.Verdict == turns.NoAnswer:
		l.GiveUp(r.ID, outcome.Text)
	default:
		reply := Reply{Text: outcome.Text, Final: outcome.Verdict == turns.Answer}
		if err := l.reply(r, reply, "Stop hook"); err != nil && reply.Final {
			l.GiveUp(r.ID, "the turn's last message was not kept: "+err.Error())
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
