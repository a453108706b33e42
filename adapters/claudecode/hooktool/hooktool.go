// Package hooktool is the unlisted MCP tool that Claude Code's hooks call over the session's own stdio.
// It holds the fields that each hook sends, reads them as events and steps, and writes the hooks' output.
package hooktool

import (
	"context"
	"encoding/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// Name is the tool's name.
const Name = "hook"

// Receiver is what the tool calls.
type Receiver interface {
	// NoteHooks records that the session has hooks, when an event tells nothing else.
	NoteHooks()
	// Receive takes an event and returns what its hook must do. At a dialog it may block until there is a decision.
	Receive(ctx context.Context, event turns.Event, use ledger.ToolUse, tool domain.Approval) (turns.Order, *domain.Decision)
}

// project is the folder that the session works on.
type project struct{ dir string }

// New returns the tool for a session in the folder dir. Its result is an order, a decision or nothing,
// since any other text would reach the model, and an error would show in the terminal.
func New(dir string, receiver Receiver) mcptool.Tool {
	run := func(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error) {
		input, _ := Parse(arguments) // what does not parse names no event
		event, used := input.Event()
		if !used {
			return nil, nil
		}
		if isRelayCall(event.Tool) {
			receiver.NoteHooks()
			return nil, nil
		}
		order, decision := receiver.Receive(ctx, event, project{dir}.toolUse(event, input), project{dir}.approval(event, input))
		return outputOf(order, decision, input.Field("hook_event_name")), nil
	}
	return mcptool.Tool{Name: Name, Caller: mcptool.Hook, Run: run}
}
