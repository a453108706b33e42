package http

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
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

func (s *Server) guarded(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		header := w.Header()
		header.Set("Vary", "Origin")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		if err := s.guard.check(r.Host, r.Header.Values("Origin")); err != nil {
			return withStatus(http.StatusForbidden, err)
		}
		if origin := r.Header.Get("Origin"); origin != "" {
			header.Set("Access-Control-Allow-Origin", origin)
		}
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return nil
		}
		header.Set("Access-Control-Allow-Methods", "GET, POST")
		header.Set("Access-Control-Allow-Headers", "Content-Type, Idempotency-Key")
		header.Set("Access-Control-Allow-Private-Network", "true")
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
		return nil
	})
}
