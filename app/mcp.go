package app

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/mcp"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// The adapter is built in two steps, since it is the dispatcher's sink and also calls the server.
var mcpModule = fx.Module("mcp", fx.Provide(newMCPHost, serveMCP))

// mcpHost is the MCP adapter, which is nil without [Config.Stdio].
type mcpHost struct{ *mcp.Server }

func newMCPHost(s *settings) mcpHost {
	if s.Stdio == nil {
		return mcpHost{}
	}
	return mcpHost{mcp.NewServer(mcp.Options{Version: s.Stdio.Version, Inbox: s.Inbox, Session: s.Stdio.Session, Logger: s.Logger})}
}

// hosted stands for the connection to the host.
type hosted struct{}

type mcpParts struct {
	fx.In
	Core      core
	Life      *wiring.Lifetime
	Host      mcpHost
	Tools     []mcptool.Tool `group:"aiui.tools"`
	Additions *additions
}

func serveMCP(parts mcpParts) hosted {
	server, stdio := parts.Core.Server, parts.Core.settings.Stdio
	byName := func(a, b mcptool.Tool) int { return cmp.Compare(a.Name, b.Name) } // fx shuffles a group
	server.addedTools = slices.Concat(slices.SortedFunc(slices.Values(parts.Tools), byName), slices.SortedFunc(slices.Values(parts.Additions.tools), byName))
	if stdio == nil {
		return hosted{}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	start := func() error {
		serving.Add(1)
		go func() {
			err := parts.Host.Serve(ctx, mcpBackend{server, parts.Additions}, stdio.In, stdio.Out)
			serving.Done() // first, so that OnEnd may close the server
			if stdio.OnEnd != nil {
				stdio.OnEnd(err)
			}
		}()
		return nil
	}
	parts.Life.Hook(start, func(context.Context) error {
		cancel()
		serving.Wait()
		return nil
	})
	return hosted{}
}

// mcpBackend is the server as the MCP adapter calls it.
type mcpBackend struct {
	*Server
	additions *additions
}

func (b mcpBackend) ReturnToInbox(prompts []domain.Prompt) { b.dispatcher.ReturnToInbox(prompts) }

func (b mcpBackend) AddedTools() []mcptool.Tool { return b.addedTools }
func (b mcpBackend) AddedInstructions() string  { return b.additions.instructionText() }
