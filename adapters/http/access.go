package http

import (
	"errors"
	"net"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/origin"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// Keys knows the server's keys, and the tokens of paired pages.
type Keys interface {
	// Identify returns the caller as its secret shows it to be. host is the request's Host.
	Identify(caller route.Caller, secret, host string) route.Caller
	// Proofs shows that the server on this port holds each of its keys.
	Proofs(nonce string, port int) []string
}

// identify says who made a request that has passed the guard. Nothing else decides that.
func (s *Server) identify(r *http.Request) route.Caller {
	var caller route.Caller
	if given := r.Header.Get("Origin"); given != "" {
		caller.Origin, _ = origin.Canonical(given) // the guard has refused any other
		caller.Console = s.guard.isOwnOrigin(given, r.Host)
	}
	if s.options.Keys == nil {
		return caller
	}
	return s.options.Keys.Identify(caller, bearer.Secret(r.Header), r.Host)
}

func senderOf(r *http.Request) domain.Sender { return route.CallerOf(r.Context()).Sender }

// checkAccess applies a route's own rules to a request that has passed the guard.
func (s *Server) checkAccess(w http.ResponseWriter, r *http.Request, rules route.Route) error {
	caller := route.CallerOf(r.Context())
	// A page that embeds a URL, as an image say, sends no Origin. The browser still says where it came from.
	site := r.Header.Get("Sec-Fetch-Site")
	otherPage := caller.IsPage() || site == "cross-site" || site == "same-site"
	switch {
	case s.options.Private && !rules.Open && caller.Right == route.NoRight:
		return unauthorized(w, r, "this server is private", "send")
	case rules.Access == route.ConsoleOnly && otherPage:
		return withStatus(http.StatusForbidden, errors.New("only this server's own console may use this route"))
	case rules.Access == route.NoPage && caller.Origin != "":
		return withStatus(http.StatusForbidden, errors.New("only a program may use this route, and no page"))
	case rules.Approving && caller.Right == route.NoRight:
		return unauthorized(w, r, "this route needs the approving key", "approve")
	case rules.Approving && caller.Right != route.MayApprove:
		return withStatus(http.StatusForbidden, errors.New("this route needs the approving key, and the one given can only send"))
	}
	return nil
}

// unauthorized says how the caller can get in.
func unauthorized(w http.ResponseWriter, r *http.Request, why, keyName string) error {
	w.Header().Set("WWW-Authenticate", `Bearer realm="aiui-claude-channel"`)
	if bearer.Secret(r.Header) != "" {
		why += ", and the key or token given is not valid here"
	}
	how := `send "Authorization: Bearer KEY", or set AIUI_KEY for a command with --url; ` +
		`the key is in the file keys/` + keyName + ` of the cache folder that "aiui-claude-channel config" shows`
	if r.Header.Get("Origin") != "" || r.Header.Get("Sec-Fetch-Site") != "" {
		how = `pair this page by running "aiui-claude-channel open", with the page's address unless it is the console; a pairing ends when the server restarts`
	}
	return withStatus(http.StatusUnauthorized, errors.New(why+": "+how))
}

// getHealth tells a stranger on a private server only the pid, which the registry's readers check.
func (s *Server) getHealth(w http.ResponseWriter, r *http.Request) error {
	health, nonce := s.options.Health(), r.URL.Query().Get("nonce")
	bare := struct {
		OK      bool     `json:"ok"`
		PID     int      `json:"pid"`
		Private bool     `json:"private,omitzero"`
		Proofs  []string `json:"proofs,omitempty"`
	}{OK: true, PID: health.PID, Private: s.options.Private}
	switch {
	case s.options.Keys != nil && nonce != "":
		// The port is the listener's, and not the Host's, which the caller chooses.
		bare.Proofs = s.options.Keys.Proofs(nonce, r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).Port)
	case !s.options.Private || route.CallerOf(r.Context()).Right != route.NoRight:
		return writeJSON(w, http.StatusOK, health)
	}
	return writeJSON(w, http.StatusOK, bare)
}
