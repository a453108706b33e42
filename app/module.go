package app

import (
	"context"

	"go.uber.org/dig"
	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/approvals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/credentials"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/hooks"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/pages"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/stream"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
)

// Module provides a *[Server], which starts and stops with the application. It
// takes a [Config], any ports that this leaves unset, and extensions given with [AsExtension].
var Module = fx.Module("aiui-claude-channel",
	fx.Provide(newSettings, newLifetime, newShared, newDispatcher, startDispatching, newCore, newAdditions, newServer),

	// Adapters.
	attachmentsModule,
	websocketModule,
	httpModule,
	registryModule,
	mcpModule,
	claudeCodeModule,

	// Features. Each provides use cases, which featureRoutes serves, or a wiring.Feature.
	stream.Module,
	pages.Module,
	hooks.Module,
	undoModule,
	history.Module,
	mediaModule,
	credentials.Module,
	approvals.Module,

	fx.Invoke(func(*Server) {}),
)

// Start returns a running server, which [Server.Close] stops. ctx bounds only the start.
func Start(ctx context.Context, config Config) (*Server, error) {
	var server *Server
	application := fx.New(fx.NopLogger, fx.Provide(func() Config { return config }), Module, fx.Invoke(func(s *Server) { server = s }))
	if err := application.Start(ctx); err != nil {
		return nil, dig.RootCause(err)
	}
	server.ownApplication(application)
	return server, nil
}

// newLifetime adds the hook that stops last.
func newLifetime(s *settings) *wiring.Lifetime {
	life := wiring.NewLifetime()
	life.Hook(nil, func(context.Context) error {
		s.Logger.Info("stopped")
		return nil
	})
	return life
}

// shared is what features take from the settings, and what they have in common.
type shared struct {
	fx.Out
	Buffered    *budget.Budget
	Stream      stream.Options
	Pages       pages.Options
	History     history.Options
	Credentials credentials.Options
	Approvals   approvals.Options
}

func newShared(s *settings, store attachmentStore) shared {
	return shared{
		Buffered:    budget.New("long JSON messages that are still arriving"),
		Stream:      stream.Options{Formats: s.Formats, Dir: s.Dir},
		Pages:       pages.Options{ToolNameLimit: s.ToolNameLimit, Log: s.Logger},
		History:     history.Options{Store: s.History, Files: store.AttachmentStore, OnClear: s.copiesInMemory.Clear, Instance: s.instance, Log: s.Logger},
		Credentials: credentials.Options{Send: s.Keys.Send, Approve: s.Keys.Approve, Log: s.Logger},
		Approvals:   approvals.Options{Enabled: s.Approvals, HostState: s.HostState, Log: s.Logger},
	}
}

func newDispatcher(life *wiring.Lifetime, s *settings, host mcpHost, store attachmentStore, recorder *history.Recorder, reader *recordings.Reader) *prompts.Dispatcher {
	options := prompts.Options{
		Instance: s.instance, Sink: s.Sink, Store: store.AttachmentStore, Recordings: reader, Recorder: recorder, History: s.History, HostState: s.HostState,
		Log: s.Logger, LogContent: s.LogContent, NoModel: s.Debug, LastResumed: s.LastResumed,
	}
	if s.Stdio != nil {
		options.Hooks, options.WhyNotTaken = s.Stdio.Hooks, s.Stdio.WhyNotTaken
	}
	if s.Stdio != nil && !s.Inbox {
		options.Sink = host.Server
	}
	return prompts.NewDispatcher(life, options)
}

// dispatching stands for a dispatcher that has its observers.
type dispatching struct{}

type dispatchParts struct {
	fx.In
	Life       *wiring.Lifetime
	Dispatcher *prompts.Dispatcher
	Observers  []wiring.Observer `group:"aiui.observers"`
}

func startDispatching(parts dispatchParts) dispatching {
	for _, observer := range parts.Observers {
		parts.Dispatcher.Observe(observer)
	}
	parts.Life.Hook(nil, func(context.Context) error {
		parts.Dispatcher.Stop()
		parts.Life.End()
		return nil
	})
	return dispatching{}
}
