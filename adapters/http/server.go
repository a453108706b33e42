// Package http serves the channel's routes, behind one guard.
package http

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/go-chi/chi/v5"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// Prompts is what the prompt routes call.
type Prompts interface {
	// NewDraft begins a prompt whose sender gives up when ctx ends.
	NewDraft(ctx context.Context, origin string) domain.Draft
	Lookup(id string) (domain.Receipt, error)
	// Await returns the update with the final reply, or else the last status and why the wait ended.
	Await(ctx context.Context, id string, timeout time.Duration, progress func(domain.Update)) (domain.Update, error)
	// AwaitTaken waits while an idle session has the prompt, and has not taken it.
	AwaitTaken(ctx context.Context, id string) error
}

// Bus is what the /session routes call.
type Bus interface {
	Peers() (peers []domain.Peer, armed bool)
	Publish(request []byte) (delivered []domain.Peer, armed bool, err error)
}

// Options are what the routes serve. FollowLog, SearchLog, Routes, Keys and the allowed lists may be nil.
type Options struct {
	Prompts Prompts
	// CheckOwner fails unless a sender may see a prompt's work.
	CheckOwner func(by domain.Sender, id string) error
	Bus        Bus
	Health     func() domain.Health
	PageTools  func() []domain.Registration
	// ReadAll appends a body to buffer within the server's memory budget, and stops once it has more than most bytes.
	ReadAll func(buffer []byte, body io.Reader, most int) ([]byte, error)
	// Pages maps paths to static content.
	Pages map[string]http.Handler
	// FollowLog passes recent log lines to emit, then new ones until ctx ends.
	FollowLog func(ctx context.Context, emit func(line []byte) error) error
	// SearchLog passes the log lines of a prompt or a thread to emit.
	SearchLog func(ctx context.Context, prompt, thread string, emit func(line []byte) error) error
	// Launched says that the session got its hooks on the command line.
	Launched bool
	// Routes are the app package's additions. One replaces any earlier route with its method and path.
	Routes       []route.Route
	AllowOrigins []string
	AllowHosts   []string
	Keys         Keys
	// Private keeps callers with no key from every route that is not open.
	Private bool
	Logger  *zap.Logger
}

// Server is the HTTP side of the channel.
type Server struct {
	options Options
	guard   guard
	refused refusedOrigins
	server  *http.Server
}

// NewServer returns a server whose requests end with life.
func NewServer(life context.Context, options Options) (*Server, error) {
	guard, err := newGuard(options.AllowOrigins, options.AllowHosts)
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, guard: guard}
	handler, err := s.router(append(s.builtInRoutes(), options.Routes...))
	if err != nil {
		return nil, err
	}
	s.server = &http.Server{
		Handler:                      handler,
		BaseContext:                  func(net.Listener) context.Context { return life },
		ReadHeaderTimeout:            10 * time.Second,
		IdleTimeout:                  2 * time.Minute,
		MaxHeaderBytes:               64 << 10,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     zap.NewStdLog(options.Logger),
	}
	if !options.Private {
		s.server.ConnContext = notePeer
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

func (s *Server) builtInRoutes() []route.Route {
	const get, post = http.MethodGet, http.MethodPost
	routes := []route.Route{
		{Method: get, Path: "/health", Serve: s.getHealth, Open: true},
		{Method: post, Path: "/prompt", Serve: s.postPrompt},
		{Method: get, Path: "/prompts/{id}", Serve: s.getPrompt},
		{Method: get, Path: "/prompts/{id}/updates", Serve: s.getUpdates},
		{Method: get, Path: "/session/peers", Serve: s.getPeers},
		{Method: post, Path: "/session/publish", Serve: s.postPublish},
		{Method: get, Path: "/console/log", Serve: s.getLog, Access: route.ConsoleOnly},
		{Method: get, Path: "/console/log/search", Serve: s.searchLog, Access: route.ConsoleOnly},
		{Method: get, Path: "/launch", Serve: s.getLaunch, Access: route.ConsoleOnly},
		{Method: get, Path: "/console/tools", Serve: s.getPageTools, Access: route.ConsoleOnly},
		{Method: get, Path: "/console/guard", Serve: s.getGuard, Access: route.ConsoleOnly},
	}
	for path, page := range s.options.Pages {
		routes = append(routes, route.Route{Method: get, Path: path, Serve: route.Plain(page), Open: true})
	}
	return routes
}

// router serves the routes behind the guard.
func (s *Server) router(routes []route.Route) (http.Handler, error) {
	router := chi.NewRouter()
	var methods, names []string
	for _, each := range routes {
		if err := s.mount(router, each); err != nil {
			return nil, err
		}
		names = append(names, each.Method+" "+each.Path)
		if !slices.Contains(methods, each.Method) {
			methods = append(methods, each.Method)
		}
	}
	s.options.Logger.Debug("routes mounted", zap.Strings("routes", names))
	router.NotFound(s.serve(route.Route{Serve: func(_ http.ResponseWriter, r *http.Request) error {
		return withStatus(http.StatusNotFound, fmt.Errorf("there is no route %.200q", r.URL.Path))
	}}))
	router.MethodNotAllowed(s.serve(route.Route{Serve: func(_ http.ResponseWriter, r *http.Request) error {
		return withStatus(http.StatusMethodNotAllowed, fmt.Errorf("%.200q does not take %.20s", r.URL.Path, r.Method))
	}}))
	return s.guarded(router, methods), nil
}

// mount turns chi's panic at a bad method or pattern into an error.
func (s *Server) mount(router chi.Router, added route.Route) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the route %s %s cannot be served: %v", added.Method, added.Path, cause)
		}
	}()
	router.Method(added.Method, added.Path, s.serve(added))
	return nil
}

// serve is the only way to a route's handler, so none can skip its rules.
func (s *Server) serve(each route.Route) http.HandlerFunc {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if err := s.checkAccess(w, r, each); err != nil {
			return err
		}
		return each.Serve(w, requireProgress(w, r))
	})
}

// ServeHTTP answers a request that came by no listener of this server's.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A key's proof names the port that it was made for. Port 0 makes it useless on any real one.
	ctx := context.WithValue(r.Context(), http.LocalAddrContextKey, &net.TCPAddr{})
	s.server.Handler.ServeHTTP(w, r.WithContext(ctx))
}
