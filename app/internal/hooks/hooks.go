// Package hooks takes Claude Code's hook events over the session's own stdio, as calls of an
// unlisted MCP tool. It reads each tool's use as a step, and carries stops back in the hooks' output.
package hooks

import (
	"context"
	"encoding/json"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/approvals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// Module provides the [Receiver], and adds the tool.
var Module = fx.Provide(newFeature)

// Project is the folder that the session works on.
type Project struct {
	Dir string
	// Resolve returns a path with no symbolic links in it, as [filepath.EvalSymlinks] does.
	Resolve func(path string) (string, error)
}

// Receiver passes events to the dispatcher, and to the desk, which is nil unless approvals are on.
type Receiver struct {
	project    Project
	dispatcher *prompts.Dispatcher
	desk       *approvals.Desk
}

func newFeature(project Project, dispatcher *prompts.Dispatcher, desk *approvals.Desk) (*Receiver, wiring.Feature) {
	r := &Receiver{project, dispatcher, desk}
	return r, wiring.Feature{Tools: []mcptool.Tool{{Name: hookinput.Tool, Caller: mcptool.Hook, Run: r.run}}}
}

// Stop asks for an end of the work on a prompt. A dialog that waits for a verdict carries that at once.
func (r *Receiver) Stop(ctx context.Context, by domain.Sender, id string) (domain.StopResult, error) {
	result, err := r.dispatcher.StopPrompt(by, id)
	if result.State == domain.StopStopping && r.desk != nil {
		r.desk.Interrupt(ctx, r.halts)
	}
	return result, err
}

func (r *Receiver) halts(dialog turns.Event) bool {
	return r.dispatcher.Hook(dialog, ledger.ToolUse{}).Halt
}

// run returns nothing but an order or a verdict. Any other text would reach the model, and an error would show in the terminal.
func (r *Receiver) run(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error) {
	input, _ := hookinput.Parse(arguments) // what does not parse names no event
	event, used := input.Event()
	if !used {
		return nil, nil
	}
	if isRelayCall(event.Tool) {
		r.dispatcher.NoteHooks()
		return nil, nil
	}
	var output string
	// The desk comes first, so that a console which hears of the new activity finds the requests as they now are.
	if r.desk != nil && event.Kind == turns.Asked {
		output = r.awaitVerdict(ctx, event, input)
	} else {
		if r.desk != nil {
			r.desk.Notice(event, input.Field("tool_input"))
		}
		output = outputOf(r.dispatcher.Hook(event, r.project.toolUse(event, input)), input.Field("hook_event_name"))
	}
	if output == "" {
		return nil, nil
	}
	return []domain.Content{{Type: "text", Text: output}}, nil
}

func (r *Receiver) awaitVerdict(ctx context.Context, event turns.Event, input hookinput.Input) string {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	wait := r.desk.Open(ctx, event, input.Field("tool_input"), input.Field("permission_suggestions"))
	halted := r.halts(event)
	if halted {
		abandon()
	}
	decision := wait()
	if halted {
		decision = approvals.Interruption()
	}
	if decision == nil {
		return ""
	}
	output := decisionOutput(decision)
	event.Kind = turns.Decided
	r.dispatcher.Hook(event, ledger.ToolUse{Denied: decision.Behavior == "deny"})
	return output
}
