package pagetools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Route is the registration that a call goes to.
type Route struct {
	offer *offer
	tool  int // an index into offer.Tools
}

// Check validates a call's arguments. It reads only what never changes, so it is safe to call
// while another goroutine uses the directory.
func (r Route) Check(args json.RawMessage) error {
	if err := rawjson.CheckRelayable(args); err != nil {
		return fmt.Errorf("bad arguments: %w", err)
	}
	if schema := r.offer.schemas[r.tool]; schema != nil {
		if err := schema.Validate(args); err != nil {
			return fmt.Errorf("the arguments do not fit the tool's inputSchema: %w", err)
		}
	}
	return nil
}

// matchingRoutes returns a route to each of the offers that could take the call, in their
// order.
func matchingRoutes(offers []*offer, call domain.ToolCall) []Route {
	var routes []Route
	for _, o := range offers {
		if (call.NS != "" && call.NS != o.NS) || (call.ClientID != "" && call.ClientID != o.ClientID) {
			continue
		}
		if i := slices.IndexFunc(o.Tools, func(tool domain.PageTool) bool { return tool.Name == call.Name }); i >= 0 {
			routes = append(routes, Route{o, i})
		}
	}
	return routes
}

func ambiguityError(call domain.ToolCall, candidates []Route) error {
	return fmt.Errorf("several pages offer %.100q. %s", call.Name, howToChoose(candidates))
}

func howToChoose(candidates []Route) string {
	var choices strings.Builder
	choices.WriteString("Use page_tools_call with the clientId and ns of one:")
	for _, r := range candidates {
		fmt.Fprintf(&choices, "\nclientId %s, ns %.100q, origin %.200q, url %.200q", r.offer.ClientID, r.offer.NS, r.offer.Origin, r.offer.URL)
	}
	return choices.String()
}

// Route picks the registration for a call. If there is none while its page may
// be reloading, retryUntil says how long it is worth asking again.
func (d *Directory) Route(call domain.ToolCall, now time.Time) (route Route, retryUntil time.Time, err error) {
	d.forgetDeparted(now)
	left := matchingRoutes(d.departed, call)
	candidates := matchingRoutes(d.offers, call)
	if call.ClientID != "" && len(left) > 0 {
		// The page that the call names has left. One that reloads comes back under a new id,
		// so look for the same namespace at the same URL, registered since it left.
		gone := left[0].offer
		candidates = slices.DeleteFunc(matchingRoutes(d.offers, domain.ToolCall{Name: call.Name, NS: gone.NS}), func(r Route) bool {
			return r.offer.Origin != gone.Origin || r.offer.URL != gone.URL || r.offer.arrivedAt.Before(gone.leftAt)
		})
	}
	if call.ClientID == "" {
		if candidates, retryUntil, err = d.keepToTab(call, candidates); err != nil {
			return Route{}, retryUntil, err
		}
	}
	if len(candidates) == 0 {
		if len(left) > 0 {
			retryUntil = left[len(left)-1].offer.leftAt.Add(reloadGrace)
		}
		return Route{}, retryUntil, d.noMatchError(call)
	}
	// The page that had the focus last wins. With a tie, the caller must choose.
	slices.SortStableFunc(candidates, func(a, b Route) int { return cmp.Compare(b.offer.page.lastFocus, a.offer.page.lastFocus) })
	if len(candidates) > 1 && candidates[0].offer.page.lastFocus == candidates[1].offer.page.lastFocus {
		return Route{}, time.Time{}, ambiguityError(call, candidates)
	}
	return candidates[0], time.Time{}, nil
}

func (d *Directory) noMatchError(call domain.ToolCall) error {
	if len(d.offers) == 0 {
		return fmt.Errorf("no page offers %.100q: no page with tools is connected", call.Name)
	}
	var known strings.Builder
	for _, o := range d.offers {
		fmt.Fprintf(&known, "\nns %.100q, clientId %s:", o.NS, o.ClientID)
		for _, tool := range o.Tools {
			fmt.Fprintf(&known, " %.100q", tool.Name)
		}
	}
	return fmt.Errorf("no page that matches offers %.100q. These exist:%s", call.Name, units.Head(known.String(), maxToolListingBytes))
}
