// Package hooks acts on the events of Claude Code's hooks, and on the stops that those hooks carry back.
package hooks

import (
	"context"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/approvals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/undo"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// Module provides the [Receiver].
var Module = fx.Provide(newReceiver)

// Receiver passes events to the dispatcher, to the tracker, and to the desk.
type Receiver struct {
	dispatcher *prompts.Dispatcher
	tracker    *undo.Tracker
	desk       *approvals.Desk
}

func newReceiver(dispatcher *prompts.Dispatcher, tracker *undo.Tracker, desk *approvals.Desk) *Receiver {
	return &Receiver{dispatcher, tracker, desk}
}

// Stop asks for an end of the work on a prompt. A dialog that waits for a verdict carries that at once.
func (r *Receiver) Stop(ctx context.Context, by domain.Sender, id string) (domain.StopResult, error) {
	result, err := r.dispatcher.StopPrompt(by, id)
	if result.State == domain.StopStopping {
		r.desk.Interrupt(ctx, r.halts)
	}
	return result, err
}

// Answer answers the question that Claude asks in a prompt's own turn, for whoever may stop that prompt.
func (r *Receiver) Answer(ctx context.Context, by domain.Sender, id string, answers map[string]string) error {
	if err := r.dispatcher.CheckOwner(by, id); err != nil {
		return err
	}
	return r.desk.Answer(ctx, by, id, answers)
}

func (r *Receiver) halts(dialog turns.Event) bool {
	return r.dispatcher.Hook(dialog, ledger.ToolUse{}).Halt
}

// NoteHooks records that the session has hooks.
func (r *Receiver) NoteHooks() { r.dispatcher.NoteHooks() }

// Receive takes an event, and returns what its hook must do. It waits out a dialog that can be answered from here.
// The desk hears first, so that a console which is told of the new activity finds the requests as they now are.
func (r *Receiver) Receive(ctx context.Context, event turns.Event, use ledger.ToolUse, tool domain.Approval) (turns.Order, *domain.Decision) {
	r.tracker.Before(event, use)
	if tool.Questions != "" {
		tool.PromptID = r.dispatcher.OwnerOf(event)
	}
	if event.Kind == turns.Asked && (r.desk.TakesPermissions || tool.PromptID != "") {
		if tool.Writes != nil {
			tool.Diff = r.tracker.Preview(*tool.Writes)
		}
		return turns.Order{}, r.awaitDecision(ctx, event, tool)
	}
	r.desk.Notice(event, tool.Input)
	event.OthersAsk = event.Kind == turns.ToolEnded && r.desk.IsAsking(event)
	return r.tracker.After(event, use, r.dispatcher.Hook(event, use)), nil
}

func (r *Receiver) awaitDecision(ctx context.Context, event turns.Event, tool domain.Approval) *domain.Decision {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	wait := r.desk.Open(ctx, event, tool)
	halted := r.halts(event)
	if halted {
		abandon()
	} else if tool.PromptID != "" {
		r.dispatcher.SetQuestions(tool.PromptID, tool.Questions)
		defer r.dispatcher.SetQuestions(tool.PromptID, "")
	}
	decision := wait()
	if halted {
		decision = &domain.Decision{Interrupt: true}
	}
	if decision != nil {
		event.Kind, event.OthersAsk = turns.Decided, r.desk.IsAsking(event)
		r.dispatcher.Hook(event, ledger.ToolUse{Denied: !decision.Allow})
		if len(decision.Answers) > 0 {
			r.dispatcher.AddWork(tool.PromptID, domain.WorkChange{Answers: decision.Answers})
		}
	}
	return decision
}
