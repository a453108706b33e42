package app

import (
	"context"
	"maps"

	"go.uber.org/dig"
	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/attachments"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/pages"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/stream"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Module needs a [Config] and provides a *[Server], which starts and stops with the application.
var Module = fx.Module("aiui-claude-channel",
	fx.Provide(fx.Private, settle, newLifetime, newStore, newBufferBudget, newDispatcher, newStreams, newTools, pages.NewBus),
	fx.Provide(newServer),
	fx.Invoke(func(*Server) {}),
)

// Start returns a running server, which [Server.Close] stops. ctx bounds only the start.
func Start(ctx context.Context, config Config) (*Server, error) {
	var server *Server
	application := fx.New(fx.NopLogger, fx.Supply(config), Module, fx.Populate(&server))
	if err := application.Start(ctx); err != nil {
		return nil, dig.RootCause(err)
	}
	return server, nil
}

// lifetime ends every wait in the server when it closes.
type lifetime struct {
	context.Context
	end context.CancelCauseFunc
}

func newLifetime() lifetime {
	ctx, end := context.WithCancelCause(context.Background())
	return lifetime{ctx, end}
}

// store is the configured attachment store, or one on disk that the server must close.
type store struct {
	ports.AttachmentStore
	close func() error
}

func newStore(s settings) store {
	if s.Attachments != nil {
		return store{s.Attachments, func() error { return nil }}
	}
	disk := attachments.Open(s.Dir)
	return store{disk, disk.Close}
}

func newBufferBudget() *budget.Budget {
	return budget.New("long JSON messages that are still arriving")
}

func newDispatcher(life lifetime, s settings, files store) *prompts.Dispatcher {
	return prompts.NewDispatcher(life, prompts.Options{Sink: s.Sink, Store: files, Log: s.Logger, LogContent: s.LogContent, NoModel: s.Debug})
}

func newStreams(s settings, dispatcher *prompts.Dispatcher, buffered *budget.Budget) *stream.Endpoint {
	formats := map[string]domain.Format{"text-concat": domain.TextConcat(), "screenshots": media.Screenshots(), "attachments": media.Attachments()}
	maps.Copy(formats, s.Formats)
	return stream.NewEndpoint(formats, dispatcher, buffered)
}

func newTools(s settings, buffered *budget.Budget) *pages.Tools {
	return pages.NewTools(s.ToolNameLimit, buffered, s.Logger)
}
