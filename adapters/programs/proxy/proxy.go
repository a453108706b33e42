// Package proxy stands before a development server, and adds the overlay to its pages.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/web"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/account"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
)

// ownPath begins the paths that the proxy answers by itself. Any other under it goes to the app, which may have the Vite plugin.
const ownPath = "/@aiui/"

// Proxy is one use of the command.
type Proxy struct {
	Target Target
	// Destination finds the session. Its Dir is also where the pages' source paths start.
	Destination *destination.Destination
	// Key and Side are the overlay's settings, or empty for its defaults.
	Key, Side string
	// Say tells the user something on stderr.
	Say func(format string, args ...any)
}

// Listen opens a port on loopback, and returns its number too. Port 0 takes any.
func (p *Proxy) Listen(port uint16) (net.Listener, int, error) {
	if port == p.Target.port {
		return nil, 0, fmt.Errorf("port %d is the app's own: give the proxy another with --port", port)
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
	if err != nil {
		return nil, 0, fmt.Errorf("%w\nIf this proxy is not running already, give it another port with --port", err)
	}
	return listener, listener.Addr().(*net.TCPAddr).Port, nil
}

// Serve forwards requests until ctx ends. It waits for none of them, since a stream of events never ends.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) error {
	transport := newTransport(p.Target)
	defer transport.pool.CloseIdleConnections()
	server := &http.Server{
		Handler: p.handler(transport), ReadHeaderTimeout: time.Minute, DisableGeneralOptionsHandler: true,
		ConnState: followState, ConnContext: noteRefusal,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(escapingListener{listener})
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

type refusalKey struct{}

// noteRefusal looks a new connection's account up at once, since that can no longer be done when its sender has hung up.
func noteRefusal(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, refusalKey{}, account.Refusal(conn.(*escapingConn).Conn))
}

func (p *Proxy) handler(transport http.RoundTripper) http.Handler {
	down := outage{p, transport}
	forward := p.forwarder(down)
	own := map[string]http.Handler{sessionPath: http.HandlerFunc(p.serveSession), probePath: http.HandlerFunc(down.serveProbe)}
	for path, page := range web.Pages() {
		if strings.HasPrefix(path, "/overlay") {
			own[ownPath+path[1:]] = page
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal, _ := r.Context().Value(refusalKey{}).(string); refusal != "" {
			http.Error(w, refusal+"; another account can run a proxy of its own, and pair with a session that has --private", http.StatusForbidden)
			return
		}
		// A website can point its own name at loopback, and would then read the app as its own origin.
		if !origin.IsLoopback(r.Host) {
			http.Error(w, fmt.Sprintf("the Host %.200q is not loopback: use localhost", r.Host), http.StatusForbidden)
			return
		}
		if handler, found := own[r.URL.Path]; found {
			w.Header().Set("Cache-Control", "no-store")
			handler.ServeHTTP(w, r)
			return
		}
		forward(w, r)
	})
}
