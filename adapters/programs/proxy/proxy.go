// Package proxy stands before a development server, and adds the overlay to its pages.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/web"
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
	transport := p.Target.transport()
	defer transport.CloseIdleConnections()
	server := &http.Server{Handler: p.handler(transport), ReadHeaderTimeout: time.Minute, DisableGeneralOptionsHandler: true}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(listener)
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (p *Proxy) handler(transport http.RoundTripper) http.Handler {
	down := outage{p, transport}
	forward := &httputil.ReverseProxy{
		Rewrite:        p.rewrite,
		Transport:      transport,
		ModifyResponse: p.modify,
		ErrorHandler:   down.explain,
		FlushInterval:  -1,
		BufferPool:     new(buffers),
		// It would report each stream that a reload or the app's restart cuts short.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	own := map[string]http.Handler{sessionPath: http.HandlerFunc(p.serveSession), probePath: http.HandlerFunc(down.serveProbe)}
	for path, page := range web.Pages() {
		if strings.HasPrefix(path, "/overlay") {
			own[ownPath+path[1:]] = page
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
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
		w.Header()["Content-Type"] = nil // or net/http would guess one where the app gave none
		forward.ServeHTTP(w, r)
	})
}

// rewrite passes a request on as the browser wrote it. With the app's own Host, its CSRF check would fail and its redirects leave the proxy.
func (p *Proxy) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.Scheme, r.Out.URL.Host = p.Target.url.Scheme, p.Target.url.Host
	// ReverseProxy has dropped these, and any part of the query that Go would not parse.
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, sent := r.In.Header[name]; sent {
			r.Out.Header[name] = values
		}
	}
	if wantsDocument(r.In) {
		r.Out.Header.Set("Accept-Encoding", "identity")
		// A 304 would pair a stored tag with a new policy.
		r.Out.Header.Del("If-None-Match")
		r.Out.Header.Del("If-Modified-Since")
	}
}

func (p *Proxy) modify(response *http.Response) error {
	// An app that is reached over TLS takes the proxy to have it too.
	host := response.Request.Host
	if path, own := strings.CutPrefix(response.Header.Get("Location"), "https://"+host+"/"); own && response.TLS != nil {
		response.Header.Set("Location", "http://"+host+"/"+path)
	}
	if !isPage(response) {
		return nil
	}
	response.Header.Add("Vary", "Sec-Fetch-Dest, Sec-Fetch-Mode")
	if !wantsDocument(response.Request) {
		return nil
	}
	return p.addOverlay(response)
}

// buffers spares each response an allocation for its copy.
type buffers struct{ pool sync.Pool }

type buffer = [32 << 10]byte

func (b *buffers) Get() []byte {
	if used, found := b.pool.Get().(*buffer); found {
		return used[:]
	}
	return new(buffer)[:]
}

func (b *buffers) Put(used []byte) { b.pool.Put((*buffer)(used)) }
