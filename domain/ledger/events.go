package ledger

import (
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// Apply takes what a hook reported. The caller must pass the order on to the host.
func (l *Ledger) Apply(event turns.Event, use ToolUse) turns.Order {
	l.NoteHooks()
	if event.Kind == turns.Prompted {
		var blocked bool
		if event, blocked = l.submitted(event); blocked {
			return turns.Order{Block: true}
		}
	}
	result := l.turns.Apply(event)
	l.relay.stateApplied = false
	switch {
	case event.Kind == turns.Typed:
		l.inbox.typed++
	case event.Kind == turns.ToolBegan:
		l.beginStep(result, event, use)
	case event.Kind == turns.ToolEnded:
		l.endStep(event, use)
	case event.Kind == turns.Asked, event.Kind == turns.Decided:
		if open := l.askAbout(event); open != nil && use.Denied {
			l.setState(open, domain.StepDenied)
		} else if open != nil && event.Kind == turns.Decided {
			open.asked = false
		}
	case event.Kind == turns.Interrupted && use.Denied:
		l.denySteps(event.Agent)
	case result.Current && (event.Kind == turns.Stopped || event.Kind == turns.Failed):
		l.denySteps(event.Agent) // a tool that was allowed would have ended
		l.queue.holdAfterError(event.Kind == turns.Failed)
	}
	l.applyOutcomes(result.Outcomes)
	return result.Order
}

// NoteHooks records that the session has hooks, as any call of one shows.
func (l *Ledger) NoteHooks() { l.options.Hooks = true }

// submitted completes the event of a submission that has one of our tags. It counts as
// typed words if the prompt is not known. So does a tag among typed words, since its sender would get the
// answer to those words. A page never gets such an answer, so its tag counts, and it learns why it has none.
func (l *Ledger) submitted(event turns.Event) (_ turns.Event, blocked bool) {
	r := l.byID[event.Prompt.ID]
	if r == nil || event.WithWords && !r.sender.IsPage() {
		return turns.Event{Kind: turns.Typed, At: event.At, Turn: event.Turn, Agent: event.Agent}, false
	}
	if r.isTaken() { // only the user submits a prompt a second time
		l.turns.UserTyped()
	}
	// A stop counts once. Whoever submits the prompt again after that means it.
	event.StopWanted, r.stopWanted = r.stopWanted && !r.isTaken(), false
	if event.StopWanted && !event.WithWords {
		l.taken(r)
		l.GiveUp(r.ID, domain.CauseWithdrawn)
		return event, true
	}
	l.markSeen(r, "UserPromptSubmit hook")
	event.Prompt = r.enterTurn()
	return event, false
}

// enterTurn returns the prompt as the turn machine knows it.
func (r *record) enterTurn() turns.Prompt {
	r.wantsMessage, r.over = r.awaitsAnswer(), false
	return turns.Prompt{ID: r.ID, Sender: senderName(r.sender), FromPage: r.sender.IsPage()}
}

// markSeen also reopens a prompt that was given up, as when the user submits it again after Esc.
func (l *Ledger) markSeen(r *record, evidence string) {
	if r.Status == domain.StatusSeen && r.Unanswered != "" {
		l.setStatus(r, domain.StatusSeen, evidence)
	}
	l.advance(r, domain.StatusSeen, evidence)
}

// Activity returns what Claude is doing.
func (l *Ledger) Activity() domain.Activity { return l.activity }

// PendingNote returns the progress note of a prompt whose background work still runs, or "".
// A note cannot stand in for an answer that must fit a schema.
func (l *Ledger) PendingNote(id string) string {
	if r := l.byID[id]; r != nil && r.schema != "" {
		return ""
	}
	return l.turns.PendingNote(id)
}

// applyOutcomes records what the turn machine has concluded, and any change of activity.
func (l *Ledger) applyOutcomes(outcomes []turns.Outcome) {
	l.failSteps(func(step turns.Step) bool { return !l.turns.MayRun(step) })
	for _, outcome := range outcomes {
		if r := l.byID[outcome.Prompt]; r != nil {
			l.applyOutcome(r, outcome)
		}
	}
	if now := l.turns.Activity(); now != l.activity {
		l.activity = now
		l.report(domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateActivity, Activity: now}})
	}
}

func (l *Ledger) applyOutcome(r *record, outcome turns.Outcome) {
	switch {
	case outcome.Verdict == turns.Cancelled:
		l.GiveUp(r.ID, outcome.Text)
	case !r.expectsReply:
		r.over = true
		if r.holds > 0 && r.Status != domain.StatusAnswered {
			l.report(domain.PromptEvent{Update: r.noneExpected(), Transient: true})
		}
	case !r.wantsMessage:
	case outcome.Verdict == turns.NoAnswer:
		l.GiveUp(r.ID, outcome.Text)
	default:
		reply := domain.Reply{Text: outcome.Text, Final: outcome.Verdict == turns.Answer}
		if err := l.reply(r, reply, "Stop hook"); err != nil && reply.Final {
			l.GiveUp(r.ID, "the turn's last message was not taken as the answer: "+err.Error())
		}
	}
}
