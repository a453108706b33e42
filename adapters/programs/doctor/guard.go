package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/account"
)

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
	var guard struct {
		RefusedOrigins []string        `json:"refusedOrigins"`
		Allowed        map[string]bool `json:"allowed"`
	}
	err := s.get(ctx, "/console/guard?origin="+url.QueryEscape(d.Origin), &guard)
	if err != nil {
		d.fail("guard", err.Error(), "run doctor again")
		return
	}
	d.pass("accounts", account.Describe(s.health.Private))
	refused := guard.RefusedOrigins
	if d.Origin != "" && !guard.Allowed[d.Origin] && !slices.Contains(refused, d.Origin) {
		refused = append(refused, d.Origin)
	}
	for _, origin := range refused {
		d.fail("guard", fmt.Sprintf("the origin %q is refused", origin),
			"if that page is yours, restart with it in AIUI_ALLOW_ORIGIN, or add --allow-origin to the server's args")
	}
	switch {
	case guard.Allowed[d.Origin]:
		d.pass("guard", fmt.Sprintf("the origin %q is let in", d.Origin))
	case len(refused) == 0:
		d.pass("guard", "no page was refused")
	}
}
