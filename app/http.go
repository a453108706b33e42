package app

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/approvals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/hooks"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"

	"go.uber.org/fx"
	"go.uber.org/zap"

	httpadapter "github.com/aiuiclaudechannel/aiui-claude-channel/adapters/http"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/web"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/credentials"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/pages"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/undo"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/account"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

var httpModule = fx.Module("http", fx.Provide(newHTTP))

// listening stands for the HTTP adapter. What depends on it starts once the port is known.
type listening struct{}

type httpParts struct {
	fx.In
	Core      core
	Life      *wiring.Lifetime
	Bus       *pages.Bus
	Buffered  *budget.Budget
	Keyring   *credentials.Keyring
	Sockets   socketRoutes
	Additions *additions

	Conversation *history.Conversation
	Recordings   *recordings.Reader
	Desk         *approvals.Desk
	Hooks        *hooks.Receiver
	Tracker      *undo.Tracker
}

// featureRoutes puts each feature's use cases behind its handlers.
func featureRoutes(parts httpParts) []route.Route {
	routes := slices.Concat(httpadapter.HistoryRoutes(parts.Conversation), httpadapter.QueueRoutes(parts.Hooks, parts.Core.dispatcher),
		httpadapter.UndoRoutes(parts.Tracker), httpadapter.QuestionRoutes(parts.Hooks), httpadapter.SessionsRoutes(parts.Core.sessions), httpadapter.DictationRoutes(parts.Recordings))
	if parts.Keyring != nil {
		routes = append(routes, httpadapter.PairingRoutes(parts.Keyring)...)
	}
	if parts.Desk.TakesPermissions {
		routes = append(routes, httpadapter.ApprovalRoutes(parts.Desk)...)
	}
	return routes
}

func newHTTPAdapter(parts httpParts) (*httpadapter.Server, error) {
	server, s := parts.Core.Server, parts.Core.settings
	options := httpadapter.Options{
		Prompts:      httpPrompts{server.dispatcher, s.Logger.With(zap.String("format", "http"))},
		CheckOwner:   server.dispatcher.CheckOwner,
		Bus:          parts.Bus,
		Health:       func() domain.Health { return health(server, parts.Bus) },
		PageTools:    server.PageTools,
		ReadAll:      parts.Buffered.ReadAll,
		Pages:        web.Pages(),
		FollowLog:    s.FollowLog,
		SearchLog:    s.SearchLog,
		Launched:     s.Stdio != nil && s.Stdio.Launched,
		Routes:       slices.Concat(parts.Sockets, featureRoutes(parts), parts.Additions.routes),
		AllowOrigins: s.AllowOrigins,
		AllowHosts:   s.AllowHosts,
		Private:      s.Private,
		Logger:       s.Logger,
	}
	if parts.Keyring != nil {
		options.Keys = parts.Keyring
	}
	return httpadapter.NewServer(parts.Life, options)
}

func newHTTP(parts httpParts) (listening, error) {
	server, s := parts.Core.Server, parts.Core.settings
	build := sync.OnceValues(func() (*httpadapter.Server, error) { return newHTTPAdapter(parts) })
	server.handler = func() (http.Handler, error) { return build() }
	if s.Port == NoPort {
		return listening{}, nil
	}
	adapter, err := build()
	if err != nil {
		return listening{}, err
	}
	var serving sync.WaitGroup
	serve := func(listener *net.TCPListener) {
		if err := adapter.Serve(listener); err != nil {
			s.Logger.Error("no longer accepting connections", zap.Error(err))
		}
	}
	waiting, stopWaiting := context.WithCancel(context.Background())
	start := func() error {
		listener, err := listenOnLoopback(s)
		if err != nil {
			return err
		}
		server.info.Port = listener.Addr().(*net.TCPAddr).Port
		s.Logger.Info("listening", zap.Int("port", server.info.Port), zap.Int("pid", server.info.PID), zap.String("cwd", s.Dir), zap.String("access", account.Describe(s.Private)))
		serving.Go(func() { serve(listener) })
		// A server with no model would keep the port from the next real session.
		if s.Port == StablePort && server.info.Port != StablePortFor(s.Dir) && !s.Debug {
			serving.Go(func() {
				if usual := awaitStablePort(waiting, s); usual != nil {
					serve(usual)
				}
			})
		}
		return nil
	}
	parts.Life.Hook(start, func(ctx context.Context) error {
		stopWaiting()
		adapter.Shutdown(ctx)
		serving.Wait()
		return nil
	})
	return listening{}, nil
}

func health(s *Server, bus *pages.Bus) domain.Health {
	return domain.Health{
		OK: true, PID: s.info.PID, PPID: s.info.PPID, Debug: s.settings.Debug, Inbox: s.settings.Inbox, Instance: s.dispatcher.Instance,
		Tag: s.info.Tag, CWD: s.info.CWD, PageTools: s.tools.Summary(), Session: bus.Summary(), Activity: s.dispatcher.Activity(), Delivery: s.dispatcher.Delivery(),
		Transcribe: s.dispatcher.Recordings.CanTranscribe(),
		Private:    s.settings.Private, Approvals: s.settings.Approvals,
	}
}

// httpPrompts is the dispatcher as the HTTP routes call it.
type httpPrompts struct {
	*prompts.Dispatcher
	log *zap.Logger
}

func (h httpPrompts) NewDraft(ctx context.Context, origin string) domain.Draft {
	return h.Dispatcher.NewDraft(prompts.Source{Context: ctx, Sender: route.CallerOf(ctx).Sender, Log: h.log.With(logfield.Optional("origin", origin))})
}
