// Package hooks takes Claude Code's hook events over the session's own stdio, as calls of an unlisted MCP tool.
package hooks

import (
	"context"
	"encoding/json"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/approvals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// Module adds the tool.
var Module = fx.Provide(newFeature)

// receiver passes events to the dispatcher, and to the desk, which is nil unless approvals are on.
type receiver struct {
	dispatcher *prompts.Dispatcher
	desk       *approvals.Desk
}

func newFeature(dispatcher *prompts.Dispatcher, desk *approvals.Desk) wiring.Feature {
	return wiring.Feature{Tools: []mcptool.Tool{{Name: hookinput.Tool, Unlisted: true, Run: receiver{dispatcher, desk}.run}}}
}

// run returns nothing but a verdict. Any other text would reach the model, and an error would show in the terminal.
func (r receiver) run(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error) {
	input, _ := hookinput.Parse(arguments) // what does not parse names no event
	event, used := input.Event()
	if !used {
		return nil, nil
	}
	event.FromHost = true
	// The desk comes first, so that a console which hears of the new activity finds the requests as they now are.
	switch {
	case r.desk == nil:
	case event.Name == "PermissionRequest":
		return r.awaitVerdict(ctx, event, input.Field("tool_input")), nil
	default:
		r.desk.Notice(event, input.Field("tool_input"))
	}
	r.dispatcher.Hook(event)
	return nil, nil
}

func (r receiver) awaitVerdict(ctx context.Context, event domain.HookEvent, toolInput string) []domain.Content {
	wait := r.desk.Open(ctx, event, toolInput)
	r.dispatcher.Hook(event)
	verdict := wait()
	if verdict == "" {
		return nil
	}
	event.Name = "PermissionDecided"
	r.dispatcher.Hook(event)
	return []domain.Content{{Type: "text", Text: verdict}}
}
