package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/pages"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/stream"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Claude Code kills a server 500 ms after it first signals it.
const (
	farewellTimeout = 150 * time.Millisecond
	cleanupTimeout  = 100 * time.Millisecond
)

var errShutdown = errors.New("the server is shutting down")

// Server is a running channel. It is safe for concurrent use.
type Server struct {
	parts parts
	info  domain.ServerInfo
	front *front // nil with NoPort
	close func() error

	mu    sync.Mutex // orders conns.Add before conns.Wait
	conns sync.WaitGroup
}

type parts struct {
	fx.In
	Settings   settings
	Life       lifetime
	Store      store
	Buffered   *budget.Budget
	Dispatcher *prompts.Dispatcher
	Streams    *stream.Endpoint
	Tools      *pages.Tools
	Bus        *pages.Bus
}

func newServer(lifecycle fx.Lifecycle, p parts) *Server {
	s := &Server{parts: p, info: domain.ServerInfo{
		Schema: 2, Kind: "channel", Tag: p.Settings.Tag, PID: os.Getpid(), PPID: os.Getppid(), CWD: p.Settings.Dir,
		StartedAt: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
	}}
	if p.Settings.Debug {
		s.info.Kind = "debug"
	}
	s.close = sync.OnceValue(s.stop)
	lifecycle.Append(fx.StartStopHook(s.start, s.close))
	return s
}

// Info returns the server's registry entry. The port is known once it has started.
func (s *Server) Info() domain.ServerInfo { return s.info }

// URL returns the server's address, such as http://127.0.0.1:24817.
func (s *Server) URL() string { return fmt.Sprintf("http://127.0.0.1:%d", s.info.Port) }

// Close tells waiting senders, closes every connection and leaves the registry.
// It returns within a quarter of a second whatever peers do, and may be called again.
func (s *Server) Close() error { return s.close() }

// ServeConn runs a connection of any transport as a client of "/ws", "/tools"
// or "/session". It blocks until the connection ends, and closes it. No guard applies.
func (s *Server) ServeConn(path string, conn ports.Conn) error { return s.serveConn(path, conn, "") }

// Reply records the model's answer to a prompt, or a progress note, and passes it to whoever waits.
func (s *Server) Reply(promptID string, reply domain.Reply) error {
	return s.parts.Dispatcher.Reply(promptID, reply)
}

// FetchInbox returns the oldest queued prompts, up to 64 KiB of them, and marks
// them seen. With none queued it waits up to wait for one. It needs [Config.Inbox].
func (s *Server) FetchInbox(ctx context.Context, wait time.Duration) ([]domain.Prompt, error) {
	return s.parts.Dispatcher.FetchInbox(ctx, wait)
}

// PageTools returns what connected pages offer, in order of arrival. It must not be changed.
func (s *Server) PageTools() []domain.Registration { return s.parts.Tools.Registrations() }

// ListedTools returns the page tools as MCP tools, sorted by name. It must not be changed.
func (s *Server) ListedTools() []domain.ListedTool { return s.parts.Tools.Listed() }

// ListedToolsChanged gets a value when ListedTools has a new answer. It serves one receiver.
func (s *Server) ListedToolsChanged() <-chan struct{} { return s.parts.Tools.Changed() }

// CallPageTool runs a tool in a page, as the model would. A page's value comes as JSON in one text block.
func (s *Server) CallPageTool(ctx context.Context, call domain.ToolCall) ([]domain.Content, error) {
	return s.parts.Tools.Call(ctx, call)
}

func (s *Server) start() (err error) {
	config := s.parts.Settings
	if config.Port == NoPort {
		return nil
	}
	if s.front, err = s.listen(); err != nil {
		return err
	}
	config.Logger.Info("listening", zap.Int("port", s.info.Port), zap.Int("pid", s.info.PID), zap.String("cwd", s.info.CWD))
	if config.Registry != nil {
		if err := config.Registry.Add(s.info); err != nil {
			config.Logger.Warn("the registry entry was not written, so quick and the hooks cannot find this server", zap.Error(err))
		}
	}
	return nil
}

func (s *Server) stop() error {
	config := s.parts.Settings
	s.mu.Lock()
	s.parts.Life.end(errShutdown)
	s.mu.Unlock()
	if s.front != nil {
		if config.Registry != nil {
			if err := config.Registry.Remove(s.info.PID); err != nil {
				config.Logger.Warn("the registry entry was not removed", zap.Error(err))
			}
		}
		s.front.close()
	}
	ended := make(chan struct{})
	go func() {
		s.conns.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(cleanupTimeout):
	}
	err := s.parts.Store.close()
	config.Logger.Info("stopped")
	return err
}
