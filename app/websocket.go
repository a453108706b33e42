package app

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/ws"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/closecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/waitgroup"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

var websocketModule = fx.Module("websocket", fx.Provide(newEndpoints))

// cleanupTimeout is how long a stopping server waits for its closed connections to free what they hold.
const cleanupTimeout = 100 * time.Millisecond

// endpoints runs the connections to every feature's sockets, whatever their transport.
type endpoints struct {
	life   *wiring.Lifetime
	log    *zap.Logger
	byPath map[string]wiring.Socket

	mu    sync.Mutex // orders conns.Add before conns.Wait
	conns sync.WaitGroup
}

type endpointParts struct {
	fx.In
	Life     *wiring.Lifetime
	Settings *settings
	Sockets  []wiring.Socket `group:"aiui.sockets"`
}

// socketRoutes upgrade a request to a websocket, one for each socket.
type socketRoutes []route.Route

func newEndpoints(parts endpointParts) (*endpoints, socketRoutes) {
	e := &endpoints{life: parts.Life, log: parts.Settings.Logger, byPath: map[string]wiring.Socket{}}
	var sockets ws.Server
	var routes socketRoutes
	for _, socket := range parts.Sockets {
		e.byPath[socket.Path] = socket
		routes = append(routes, route.Route{Method: http.MethodGet, Path: socket.Path, Serve: func(w http.ResponseWriter, r *http.Request) error {
			sender := route.CallerOf(r.Context()).Sender
			return sockets.Detach(w, r, func(conn ports.Conn) {
				defer e.survivePanic()
				_ = e.serve(sender, socket.Path, conn) // only a shutdown refuses, and the close frame says so
			})
		}})
	}
	parts.Life.Hook(nil, func(ctx context.Context) error {
		sockets.Shutdown(ctx)
		e.awaitConnections()
		return nil
	})
	return e, routes
}

// serve runs a connection until it ends, and closes it.
func (e *endpoints) serve(sender domain.Sender, path string, conn ports.Conn) error {
	defer conn.Close(closecode.Normal, "")
	socket, found := e.byPath[path]
	if !found {
		err := fmt.Errorf("there is no endpoint %q: use one of %s", path, strings.Join(slices.Sorted(maps.Keys(e.byPath)), ", "))
		conn.Close(closecode.PolicyViolation, err.Error())
		return err
	}
	if !e.admit() {
		conn.Close(closecode.GoingAway, domain.ErrStopping.Error())
		return domain.ErrStopping
	}
	defer e.conns.Done()
	client := wiring.Client{ID: ids.New(), Conn: conn, Sender: sender}
	client.Log = e.log.With(zap.String("conn", client.ID))
	client.Log.Info("connection opened", zap.String("route", path), logfield.Optional("origin", sender.Origin))
	cause := socket.Serve(e.life, client)
	client.Log.Info("connection closed", zap.String("route", path), zap.String("cause", cause.Error()))
	if e.life.Err() != nil {
		conn.Close(closecode.GoingAway, domain.ErrStopping.Error())
	}
	return nil
}

// survivePanic costs a panic only its own connection, as net/http does for a request.
func (e *endpoints) survivePanic() {
	if cause := recover(); cause != nil {
		e.log.Error("a connection panicked", zap.Any("cause", cause), zap.Stack("stack"))
	}
}

// admit counts a connection in, unless the server is stopping.
func (e *endpoints) admit() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return false
	}
	e.conns.Add(1)
	return true
}

func (e *endpoints) awaitConnections() {
	e.mu.Lock()
	e.life.End() // it has ended already, unless the start failed
	e.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	waitgroup.Wait(ctx, &e.conns)
}
