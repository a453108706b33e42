package app

import (
	"context"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"sync"

	"go.uber.org/zap"

	routes "github.com/aiuiclaudechannel/aiui-claude-channel/adapters/http"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/web"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ws"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// front is the server's side on the network.
type front struct {
	routes  *routes.Server
	sockets ws.Server
	serving sync.WaitGroup
}

// StablePortFor returns the port that [StablePort] tries for a project's absolute path.
// Pages hold on to it, so it never changes between releases.
func StablePortFor(dir string) int { return 20000 + int(crc32.ChecksumIEEE([]byte(dir))%10000) }

func (s *Server) listen() (_ *front, err error) {
	config, f := s.parts.Settings, &front{}
	f.routes, err = routes.NewServer(s.parts.Life, routes.Options{
		Prompts:   httpPrompts{s.parts.Dispatcher, config.Logger.With(zap.String("format", "http"))},
		Bus:       s.parts.Bus,
		Health:    s.health,
		PageTools: s.PageTools,
		ReadAll:   s.parts.Buffered.ReadAll,
		Upgrade: func(w http.ResponseWriter, r *http.Request) error {
			return f.sockets.Upgrade(w, r, func(conn ports.Conn) {
				_ = s.serveConn(r.URL.Path, conn, r.Header.Get("Origin")) // only a shutdown refuses, and the close frame says so
			})
		},
		Pages:        web.Pages(),
		FollowLog:    config.FollowLog,
		AllowOrigins: config.AllowOrigins,
		Logger:       config.Logger,
	})
	if err != nil {
		return nil, err
	}
	listener, err := listenOnLoopback(config)
	if err != nil {
		return nil, err
	}
	s.info.Port = listener.Addr().(*net.TCPAddr).Port
	f.serving.Go(func() {
		if err := f.routes.Serve(listener); err != nil {
			config.Logger.Error("no longer accepting connections", zap.Error(err))
		}
	})
	return f, nil
}

func listenOnLoopback(config settings) (*net.TCPListener, error) {
	listen := func(port int) (*net.TCPListener, error) {
		return net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	}
	port := config.Port
	if port == StablePort {
		listener, err := listen(StablePortFor(config.Dir))
		if err == nil {
			return listener, nil
		}
		config.Logger.Warn("the project's usual port is not free, so the server takes another", zap.Error(err))
		port = 0
	}
	listener, err := listen(port)
	if err != nil {
		return nil, fmt.Errorf("port %d cannot be used: %w", port, err)
	}
	return listener, nil
}

func (f *front) close() {
	ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
	defer cancel()
	f.routes.Shutdown(ctx)
	f.sockets.Shutdown(ctx)
	f.serving.Wait()
}

func (s *Server) health() domain.Health {
	return domain.Health{
		OK: true, PID: s.info.PID, PPID: s.info.PPID, Debug: s.parts.Settings.Debug, Instance: s.parts.Streams.Instance,
		Tag: s.info.Tag, CWD: s.info.CWD, PageTools: s.parts.Tools.Summary(), Session: s.parts.Bus.Summary(),
	}
}

// httpPrompts is the dispatcher as the HTTP routes call it.
type httpPrompts struct {
	*prompts.Dispatcher
	log *zap.Logger
}

func (h httpPrompts) NewDraft(ctx context.Context, origin string) domain.Draft {
	return h.Dispatcher.NewDraft(prompts.Sender{Context: ctx, Log: h.log.With(logfield.Optional("origin", origin))})
}
