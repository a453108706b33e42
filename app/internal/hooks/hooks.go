// Package hooks takes Claude Code's hook events over the session's own stdio, as calls of an unlisted MCP tool.
package hooks

import (
	"context"
	"encoding/json"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// Module adds the tool.
var Module = fx.Provide(newFeature)

func newFeature(dispatcher *prompts.Dispatcher) wiring.Feature {
	// The result is always empty. Any text would reach the model, and an error would show in the terminal.
	report := func(_ context.Context, arguments json.RawMessage) ([]domain.Content, error) {
		input, _ := hookinput.Parse(arguments) // what does not parse names no event
		if event, used := input.Event(); used {
			event.FromHost = true
			dispatcher.Hook(event)
		}
		return nil, nil
	}
	return wiring.Feature{Tools: []mcptool.Tool{{Name: hookinput.Tool, Unlisted: true, Run: report}}}
}
