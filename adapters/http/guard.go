package http

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// guard keeps out websites: by their Origin, and by their Host if they rebind their name to loopback.
type guard struct {
	// origins and hosts are allowed besides those on loopback. A host is a name, good with any port.
	origins, hosts map[string]bool
}

func newGuard(origins, hosts []string) (guard, error) {
	g := guard{origins: map[string]bool{}, hosts: map[string]bool{}}
	for _, given := range origins {
		canonical, ok := origin.Canonical(strings.TrimSuffix(strings.TrimSpace(given), "/"))
		if !ok {
			return guard{}, fmt.Errorf("%q is not an origin: give a scheme and a host with no path or wildcard, such as https://staging.example.com", given)
		}
		g.origins[canonical] = true
	}
	for _, given := range hosts {
		// People paste an address where a name is asked for.
		address := strings.ToLower(strings.TrimSpace(given))
		name := origin.HostName(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(address, "http://"), "https://"), "/"))
		if name == "" || strings.ContainsAny(name, "*,") {
			return guard{}, fmt.Errorf("%q is not a host: give one name with no path or wildcard, such as host.docker.internal", given)
		}
		g.hosts[name] = true
	}
	return g, nil
}

func (g guard) allowsHost(host string) bool {
	return origin.IsLoopback(host) || g.hosts[origin.HostName(host)]
}

// isOwnOrigin reports whether a page of this origin came from this server. Only a proxy can add TLS.
func (g guard) isOwnOrigin(given, host string) bool {
	return strings.EqualFold(given, "http://"+host) || g.hosts[origin.HostName(host)] && origin.Names(given, host)
}

func (g guard) check(host string, origins []string) error {
	if !g.allowsHost(host) {
		return fmt.Errorf("the Host %.200q is not loopback: use localhost or 127.0.0.1, or allow it with --allow-host", host)
	}
	for _, given := range origins {
		canonical, ok := origin.Canonical(given)
		scheme, originHost, _ := strings.Cut(canonical, "://")
		local := (scheme == "http" || scheme == "https") && origin.IsLoopback(originHost)
		if !ok || !local && !g.origins[canonical] && !g.isOwnOrigin(given, host) {
			return fmt.Errorf("the origin %.200q may not use this channel: allow it with --allow-origin or AIUI_ALLOW_ORIGIN", given)
		}
	}
	return nil
}

// refusedOrigins remembers the first few origins that the guard has refused, for doctor.
type refusedOrigins struct {
	mu      sync.Mutex
	origins []string
}

func (r *refusedOrigins) add(refused string) {
	const kept, longest = 10, 256
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.origins) < kept && len(refused) <= longest && !slices.Contains(r.origins, refused) {
		r.origins = append(r.origins, refused)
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
		header, page := w.Header(), r.Header.Get("Origin")
		header.Set("Vary", "Origin")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		if err := checkAccount(r); err != nil {
			header.Set("Connection", "close")
			return withStatus(http.StatusForbidden, err)
		}
		if err := s.checkPage(r, r.Header.Values("Origin")); err != nil {
			if page != "" && s.guard.allowsHost(r.Host) {
				s.refused.add(page)
			}
			return withStatus(http.StatusForbidden, err)
		}
		if page != "" {
			header.Set("Access-Control-Allow-Origin", page)
		}
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r.WithContext(route.WithCaller(r.Context(), s.identify(r))))
			return nil
		}
		header.Set("Access-Control-Allow-Methods", strings.Join(methods, ", "))
		header.Set("Access-Control-Allow-Headers", "Content-Type, Idempotency-Key, Authorization")
		header.Set("Access-Control-Allow-Private-Network", "true")
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
		return nil
	})
}
