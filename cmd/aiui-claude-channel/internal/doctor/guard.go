package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// strangerOrigin is only ever a value to ask a guard about.
const strangerOrigin = "https://doctor.invalid"

// OriginOf cuts a page's URL to its origin.
func OriginOf(page string) (string, error) {
	page = strings.TrimSpace(page)
	parsed, err := url.Parse(page)
	switch {
	case page == "null" || err == nil && parsed.Scheme == "file":
		return "null", nil
	case err != nil || parsed.Scheme == "" || parsed.Host == "":
		return "", fmt.Errorf("%q is not a page's URL: give its scheme too, as in https://staging.example.com", page)
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host), nil
}

// checkGuard asks whom the server has refused, and whether it would admit the user's page. Asking leaves nothing in its log.
func (d *doctor) checkGuard(ctx context.Context, s *server) {
	if s.older {
		d.checkOlderGuard(ctx, s)
		return
	}
	var guard struct {
		RefusedOrigins []string        `json:"refusedOrigins"`
		Allowed        map[string]bool `json:"allowed"`
	}
	err := s.get(ctx, "/console/guard?origin="+url.QueryEscape(d.Origin), nil, &guard)
	if err != nil {
		d.fail("guard", err.Error(), "run doctor again")
		return
	}
	// The first release's doctor tried a stranger, which is no page of the user's.
	refused := slices.DeleteFunc(guard.RefusedOrigins, func(origin string) bool { return origin == strangerOrigin })
	if d.Origin != "" && !guard.Allowed[d.Origin] && !slices.Contains(refused, d.Origin) {
		refused = append(refused, d.Origin)
	}
	for _, origin := range refused {
		d.failRefused(origin)
	}
	switch {
	case guard.Allowed[d.Origin]:
		d.passAdmitted()
	case len(refused) == 0:
		d.pass("guard", "no page was refused")
	}
}

// checkOlderGuard can only try an origin, which leaves a refusal in the log. So it tries
// the user's own page, and a stranger only on the npm package, which gives no instance.
func (d *doctor) checkOlderGuard(ctx context.Context, s *server) {
	try := func(origin string) error {
		return s.get(ctx, "/health", http.Header{"Origin": {origin}}, &struct{}{})
	}
	if s.health.Instance == "" && try(strangerOrigin) == nil {
		d.fail("guard", "this server lets any website in", "it is not this program; "+initAdvice)
		return
	}
	if d.Origin == "" {
		d.note("guard", "this server does not say whom it has refused; `aiui-claude-channel logs` shows them, with code 403")
		return
	}
	err := try(d.Origin)
	switch {
	case errors.Is(err, errForbidden):
		d.failRefused(d.Origin)
	case err != nil:
		d.fail("guard", err.Error(), "run doctor again")
	default:
		d.passAdmitted()
	}
}

func (d *doctor) failRefused(origin string) {
	d.fail("guard", fmt.Sprintf("the origin %q is refused", origin),
		"if that page is yours, restart with it in AIUI_ALLOW_ORIGIN, or add --allow-origin to the server's args")
}

func (d *doctor) passAdmitted() { d.pass("guard", fmt.Sprintf("the origin %q is let in", d.Origin)) }
