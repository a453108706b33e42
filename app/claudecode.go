package app

import (
	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/relaytool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/hooks"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

var claudeCodeModule = fx.Module("claudecode", fx.Provide(newClaudeCodeTools))

func newClaudeCodeTools(s *settings, receiver *hooks.Receiver, dispatcher *prompts.Dispatcher) wiring.Feature {
	tools := []mcptool.Tool{hooktool.New(s.Dir, receiver)}
	if !s.Inbox {
		tools = append(tools, relaytool.New(dispatcher.Relay))
	}
	return wiring.Feature{Tools: tools}
}
