package http

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// guard keeps out websites: by their Origin, and by their Host if they rebind their name to loopback.
type guard struct{ allowed map[string]bool }

func newGuard(origins []string) (guard, error) {
	g := guard{allowed: map[string]bool{}}
	for _, given := range origins {
		origin, ok := canonicalOrigin(strings.TrimSuffix(strings.TrimSpace(given), "/"))
		if !ok {
			return guard{}, fmt.Errorf("%q is not an origin: give a scheme and a host with no path or wildcard, such as https://staging.example.com", given)
		}
		g.allowed[origin] = true
	}
	return g, nil
}

func (g guard) check(host string, origins []string) error {
	if !isLoopback(host) {
		return fmt.Errorf("the Host %.200q is not loopback: use localhost or 127.0.0.1", host)
	}
	for _, given := range origins {
		origin, ok := canonicalOrigin(given)
		scheme, host, _ := strings.Cut(origin, "://")
		local := (scheme == "http" || scheme == "https") && isLoopback(host)
		if !ok || !local && !g.allowed[origin] {
			return fmt.Errorf("the origin %.200q may not use this channel: allow it with --allow-origin or AIUI_ALLOW_ORIGIN", given)
		}
	}
	return nil
}

// canonicalOrigin spells an origin as browsers send it.
func canonicalOrigin(origin string) (string, bool) {
	origin = strings.ToLower(origin)
	if origin == "null" {
		return origin, true
	}
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Host == "" || origin != parsed.Scheme+"://"+parsed.Host || strings.ContainsAny(origin, "*,") {
		return "", false
	}
	switch parsed.Scheme {
	case "http":
		origin = strings.TrimSuffix(origin, ":80")
	case "https":
		origin = strings.TrimSuffix(origin, ":443")
	}
	return origin, true
}

// isLoopback judges a host, with or without a port, by its spelling alone.
func isLoopback(hostPort string) bool {
	parsed, err := url.Parse("http://" + hostPort)
	if err != nil || parsed.Host != hostPort {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") && !strings.ContainsAny(host, ",:")
}

// refusedOrigins remembers the first few origins that the guard has refused, for doctor.
type refusedOrigins struct {
	mu      sync.Mutex
	origins []string
}

func (r *refusedOrigins) add(origin string) {
	const kept, longest = 10, 256
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.origins) < kept && len(origin) <= longest && !slices.Contains(r.origins, origin) {
		r.origins = append(r.origins, origin)
	}
}

func (r *refusedOrigins) list() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.origins)
}

// guarded is the first thing that every request meets. It answers preflights, which may ask for any of methods.
func (s *Server) guarded(next http.Handler, methods []string) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Set("Vary", "Origin")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		if err := s.guard.check(r.Host, r.Header.Values("Origin")); err != nil {
			if origin != "" && isLoopback(r.Host) {
				s.refused.add(origin)
			}
			return route.WithStatus(http.StatusForbidden, err)
		}
		if origin != "" {
			header.Set("Access-Control-Allow-Origin", origin)
		}
		if r.Method != http.MethodOptions {
			caller := route.Caller{Origin: origin, Console: strings.EqualFold(origin, "http://"+r.Host)}
			next.ServeHTTP(w, r.WithContext(route.WithCaller(r.Context(), caller)))
			return nil
		}
		header.Set("Access-Control-Allow-Methods", strings.Join(methods, ", "))
		header.Set("Access-Control-Allow-Headers", "Content-Type, Idempotency-Key")
		header.Set("Access-Control-Allow-Private-Network", "true")
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
		return nil
	})
}

// checkAccess applies a route's own rule to a request that has passed the guard.
func checkAccess(access route.Access, r *http.Request) error {
	caller := route.CallerOf(r.Context())
	// A page that embeds a URL, as an image say, sends no Origin. The browser still says where it came from.
	site := r.Header.Get("Sec-Fetch-Site")
	otherPage := caller.Origin != "" && !caller.Console || site == "cross-site" || site == "same-site"
	switch {
	case access == route.ConsoleOnly && otherPage:
		return route.WithStatus(http.StatusForbidden, errors.New("only this server's own console may use this route"))
	case access == route.NoPage && caller.Origin != "":
		return route.WithStatus(http.StatusForbidden, errors.New("only a program may use this route, and no page"))
	}
	return nil
}
