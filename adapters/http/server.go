// Package http serves the channel's routes, behind one guard.
package http

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Prompts is what the prompt routes call.
type Prompts interface {
	// NewDraft begins a prompt whose sender gives up when ctx ends.
	NewDraft(ctx context.Context, origin string) domain.Draft
	Lookup(id string) (domain.Receipt, error)
	// Await returns the update with the final reply, or else the last status and why the wait ended.
	Await(ctx context.Context, id string, timeout time.Duration, progress func(domain.Update)) (domain.Update, error)
	Hook(domain.HookEvent)
}

// Bus is what the /session routes call.
type Bus interface {
	Peers() (peers []domain.Peer, armed bool)
	Publish(request []byte) (delivered []domain.Peer, armed bool, err error)
}

// Options are what the routes serve. FollowLog and AllowOrigins may be nil.
type Options struct {
	Prompts   Prompts
	Bus       Bus
	Health    func() domain.Health
	PageTools func() []domain.Registration
	// ReadAll appends a body to buffer within the server's memory budget, and stops once it has more than most bytes.
	ReadAll func(buffer []byte, body io.Reader, most int) ([]byte, error)
	// Upgrade serves a websocket on /ws, /tools or /session. With an error it has written nothing.
	Upgrade func(http.ResponseWriter, *http.Request) error
	// Pages maps paths to static content.
	Pages map[string]http.Handler
	// FollowLog passes recent log lines to emit, then new ones until ctx ends.
	FollowLog    func(ctx context.Context, emit func(line []byte) error) error
	AllowOrigins []string
	Logger       *zap.Logger
}

// Server is the HTTP side of the channel.
type Server struct {
	options Options
	guard   guard
	server  *http.Server
}

// NewServer returns a server whose requests end with life.
func NewServer(life context.Context, options Options) (*Server, error) {
	guard, err := newGuard(options.AllowOrigins)
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, guard: guard}
	s.server = &http.Server{
		Handler:                      s.routes(),
		BaseContext:                  func(net.Listener) context.Context { return life },
		ReadHeaderTimeout:            10 * time.Second,
		IdleTimeout:                  2 * time.Minute,
		MaxHeaderBytes:               64 << 10,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     zap.NewStdLog(options.Logger),
	}
	return s, nil
}

// Serve accepts connections until Shutdown.
func (s *Server) Serve(listener *net.TCPListener) error {
	if err := s.server.Serve(&limitedListener{TCPListener: listener, log: s.options.Logger}); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Shutdown lets requests finish until ctx ends, and then closes their connections.
func (s *Server) Shutdown(ctx context.Context) {
	if s.server.Shutdown(ctx) != nil {
		_ = s.server.Close()
	}
}

func (s *Server) routes() http.Handler {
	router := chi.NewRouter()
	router.Use(s.guarded)
	router.Get("/health", s.handle(func(w http.ResponseWriter, _ *http.Request) error {
		return writeJSON(w, http.StatusOK, s.options.Health())
	}))
	router.Post("/prompt", s.handle(s.postPrompt))
	router.Get("/prompts/{id}", s.handle(s.getPrompt))
	router.Get("/prompts/{id}/updates", s.handle(s.getUpdates))
	router.Post("/hook", s.handle(s.postHook))
	router.Get("/session/peers", s.handle(s.getPeers))
	router.Post("/session/publish", s.handle(s.postPublish))
	router.With(s.consoleOnly).Get("/console/log", s.handle(s.getLog))
	router.With(s.consoleOnly).Get("/console/tools", s.handle(s.getPageTools))
	for _, path := range []string{"/ws", "/tools", "/session"} {
		router.Get(path, s.handle(s.options.Upgrade))
	}
	for path, page := range s.options.Pages {
		router.Method(http.MethodGet, path, page)
	}
	router.NotFound(s.handle(func(_ http.ResponseWriter, r *http.Request) error {
		return withStatus(http.StatusNotFound, fmt.Errorf("there is no route %.200q", r.URL.Path))
	}))
	router.MethodNotAllowed(s.handle(func(_ http.ResponseWriter, r *http.Request) error {
		return withStatus(http.StatusMethodNotAllowed, fmt.Errorf("%.200q does not take %.20s", r.URL.Path, r.Method))
	}))
	return router
}
