package proxy

import (
	"cmp"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// forwarder returns the handler that passes a request to the app, and its response back.
func (p *Proxy) forwarder(down outage) http.HandlerFunc {
	shared := httputil.ReverseProxy{
		Transport:     down.transport,
		ErrorHandler:  down.explain,
		FlushInterval: -1,
		BufferPool:    new(buffers),
		// It would report each stream that a reload or the app's restart cuts short.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	return func(w http.ResponseWriter, r *http.Request) {
		v, forward := visit{p, r.Host}, shared
		forward.Rewrite = v.rewrite
		forward.ModifyResponse = func(response *http.Response) error {
			w.Header()["Content-Type"] = nil // or net/http would guess one where the app gave none
			return v.modify(response)
		}
		if r.ContentLength != 0 && r.Header.Get("Expect") != "" {
			// Left to net/http, an early answer would close the connection, and the sender would stop.
			w.WriteHeader(http.StatusContinue)
			r.Body = struct{ io.ReadCloser }{r.Body}
		}
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex() // or net/http would discard part of an upload once the response begins
		forward.ServeHTTP(w, r)
		if r.ContentLength != 0 {
			// In full duplex, the handler must be done with the body before it returns.
			_ = control.SetReadDeadline(time.Now().Add(uploadSilence))
			_ = r.Body.Close()
		}
	}
}

// visit is one request through the proxy.
type visit struct {
	*Proxy
	// host is the proxy's, as the browser names it.
	host string
}

// rewrite passes a request on as the browser wrote it.
func (v visit) rewrite(r *httputil.ProxyRequest) {
	// ReverseProxy has dropped the forwarding headers, and any part of the query that Go would not parse.
	in, app := r.In.URL, v.Target.url
	r.Out.URL = &url.URL{Scheme: app.Scheme, Host: app.Host, Opaque: in.Path, RawQuery: in.RawQuery, ForceQuery: in.ForceQuery}
	r.Out.Host = v.Target.hostFor(v.host)
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, sent := r.In.Header[name]; sent {
			r.Out.Header[name] = values
		}
	}
	// The app compares these with the address at which it was reached. Another site's stay, so that it still refuses them.
	for _, name := range []string{"Origin", "Referer"} {
		if rest, own := strings.CutPrefix(r.In.Header.Get(name), "http://"+v.host); own && (rest == "" || rest[0] == '/') {
			r.Out.Header.Set(name, app.Scheme+"://"+r.Out.Host+rest)
		}
	}
	if wantsDocument(r.In) {
		r.Out.Header.Set("Accept-Encoding", "identity")
		// A 304 would pair a stored tag with a new policy.
		r.Out.Header.Del("If-None-Match")
		r.Out.Header.Del("If-Modified-Since")
	}
}

func (v visit) modify(response *http.Response) error {
	v.keepRedirectInside(response)
	if v.Target.site {
		for i, cookie := range response.Header["Set-Cookie"] {
			response.Header["Set-Cookie"][i] = withoutDomain(cookie)
		}
	}
	if !isPage(response) && !mayBeTextError(response) {
		return nil
	}
	response.Header.Add("Vary", "Sec-Fetch-Dest, Sec-Fetch-Mode")
	if !wantsDocument(response.Request) {
		return nil
	}
	return v.addOverlay(response)
}

func (v visit) keepRedirectInside(response *http.Response) {
	header, request := response.Header, response.Request
	if refresh := header.Get("Refresh"); refresh != "" {
		at := strings.IndexByte(refresh, '=') + 1
		header.Set("Refresh", refresh[:at]+v.throughProxy(refresh[at:]))
	}
	given := header.Get("Location")
	inside := v.throughProxy(given)
	if inside == given {
		if secure := "https://" + v.Target.url.Host; v.Target.site && strings.HasPrefix(given, secure+"/") {
			v.Say("warning: the app redirects to https, and so out of the proxy: start the proxy for %s", secure)
		}
		return
	}
	redirects := response.StatusCode >= http.StatusMultipleChoices && response.StatusCode < http.StatusBadRequest
	if redirects && request.Method == http.MethodGet && inside == "http://"+v.host+request.URL.RequestURI() && header.Get("Set-Cookie") == "" {
		v.Say("warning: the app insists on the address %s, which is outside the proxy", given) // inside, the browser would go in circles
		return
	}
	header.Set("Location", inside)
}

// throughProxy returns the proxy's address for one of the app's, and any other as it is.
func (v visit) throughProxy(address string) string {
	before, after, found := strings.Cut(address, "//")
	scheme := cmp.Or(strings.ToLower(before), "http:")
	if !found || scheme != "http:" && scheme != "https:" {
		return address
	}
	end := strings.IndexAny(after+"/", "/?#")
	host, rest := strings.ToLower(after[:end]), after[end:]
	if before == "" {
		scheme = v.Target.url.Scheme + ":"
	}
	switch {
	case strings.EqualFold(host, v.host) && v.Target.url.Scheme == "https": // an app that is reached over TLS takes the proxy to have it too
		return "http://" + v.host + rest
	case !v.Target.isAt(strings.TrimSuffix(scheme, ":"), host):
		return address
	}
	if name, _, _ := strings.Cut(host, ":"); strings.HasSuffix(name, ".localhost") { // such a name may pick a tenant
		_, port, _ := net.SplitHostPort(v.host)
		return "http://" + net.JoinHostPort(name, port) + rest
	}
	return "http://" + v.host + rest
}

// withoutDomain makes a site's cookie one that a browser on localhost keeps.
func withoutDomain(cookie string) string {
	parts := strings.Split(cookie, ";")
	attributes := slices.DeleteFunc(parts[1:], func(attribute string) bool {
		name, _, _ := strings.Cut(attribute, "=")
		return strings.EqualFold(strings.TrimSpace(name), "Domain")
	})
	return strings.Join(parts[:1+len(attributes)], ";")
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
