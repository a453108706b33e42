//go:build unix

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// The kinds of caller, in the order of a rule's columns.
var callerKinds = []string{
	"script", "wrong key", "sending key", "approving key", "console", "paired console", "page", "paired page", "embedded URL", "website", "foreign host",
	"another account", "another account with the key", "another account's page",
}

// rule has a column for each kind of caller: + gets in, 1 gets 401, and 3 gets 403.
type rule struct{ open, private string }

var (
	anyone      = rule{"+++++++++33333", "+++++++++33+++"}
	anySender   = rule{"+++++++++33333", "11++1+1+1331+1"}
	consoleOnly = rule{"++++++33333333", "11++1+131331+1"}
	noPage      = rule{"++++3333+33333", "11++13131331+1"}
	approver    = rule{"113+1+33333333", "113+1+13133131"}
	keyHolder   = rule{"113+3333133333", "113+1313133131"}
)

var rules = map[string]rule{
	"GET /health": anyone, "POST /pair": anyone,

	"POST /prompt": anySender, "GET /prompts": anySender, "GET /prompts/{id}": anySender, "GET /prompts/{id}/updates": anySender,
	"GET /prompts/{id}/diff": anySender, "POST /prompts/{id}/stop": anySender, "POST /prompts/{id}/send": anySender,
	"POST /prompts/{id}/undo": anySender, "POST /prompts/{id}/redo": anySender, "POST /prompts/{id}/answer": anySender,
	"GET /session/peers": anySender, "POST /session/publish": anySender, "POST /transcribe": anySender,
	"GET /ws": anySender, "GET /tools": anySender, "GET /session": anySender, "GET /feed": anySender,

	"GET /console/log": consoleOnly, "GET /console/log/search": consoleOnly, "GET /console/tools": consoleOnly,
	"GET /console/guard": consoleOnly, "GET /console/files/{id}/{index}": consoleOnly, "GET /launch": consoleOnly,
	"GET /console/sessions": consoleOnly,

	"DELETE /prompts": noPage,
	"GET /approvals":  approver, "POST /approvals/{id}": approver,
	"POST /pair/codes": keyHolder,
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	static := regexp.MustCompile(`^GET /([\w/.-]+\.(js|css|svg|js\.LEGAL\.txt))?$`)
	for _, mode := range []struct{ private, others bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		private := mode.private
		t.Run(fmt.Sprintf("%+v", mode), func(t *testing.T) {
			u := newUser(t)
			c := u.start("--approvals", "--log-level=debug", fmt.Sprint("--private=", private))
			callers, untried := c.callers(u), maps.Clone(rules)
			if mode.others { // apart from the rest, since only root can be another account
				callers = c.otherAccounts(u)
			}
			var mounted struct{ Routes []string }
			check.OK(t, json.Unmarshal([]byte(c.messages().until("routes mounted")), &mounted))
			for _, route := range mounted.Routes {
				want, found := rules[route]
				if static.MatchString(route) {
					want = anyone
				} else if !found {
					t.Fatalf("%s has no rule in this test", route)
				}
				delete(untried, route)
				columns := map[bool]string{false: want.open, true: want.private}[private]
				for i, kind := range callerKinds {
					if callers[kind] == nil {
						continue
					}
					if got := c.try(route, callers[kind]); got != columns[i] {
						t.Errorf("%s as %s: got %c, want %c", route, kind, got, columns[i])
					}
				}
			}
			check.Same(t, untried, map[string]rule{})
		})
	}
}

// callers returns the headers of each kind of caller.
func (c *channel) callers(u user) map[string]http.Header {
	const page = "http://localhost:5173"
	bearer := func(secret string) []string { return []string{"Bearer " + secret} }
	token := func(origin string, console bool) []string {
		var offer, pairing struct {
			Code  string `json:"code"`
			Token string `json:"token"`
		}
		request := map[string]any{"origin": origin, "console": console}
		check.OK(c.t, c.WithKey(u.key("approve")).Call(c.t.Context(), "POST", "/pair/codes", nil, request, &offer))
		check.OK(c.t, c.Call(c.t.Context(), "POST", "/pair", http.Header{"Origin": {origin}}, offer, &pairing))
		return bearer(pairing.Token)
	}
	return map[string]http.Header{
		"script":         {},
		"wrong key":      {"Authorization": bearer("wrong")},
		"sending key":    {"Authorization": bearer(u.key("send"))},
		"approving key":  {"Authorization": bearer(u.key("approve"))},
		"console":        {"Origin": {c.url()}},
		"paired console": {"Origin": {c.url()}, "Authorization": token(c.url(), true)},
		"page":           {"Origin": {page}},
		"paired page":    {"Origin": {page}, "Authorization": token(page, false)},
		"embedded URL":   {"Sec-Fetch-Site": {"cross-site"}},
		"website":        {"Origin": {"https://website.invalid"}, "Authorization": bearer(u.key("approve"))},
		"foreign host":   {"Host": {"rebound.invalid"}, "Authorization": bearer(u.key("approve"))},
	}
}

// asNobody is no real header. It has [channel.try] connect as that account.
const asNobody = "As-Nobody"

func (c *channel) otherAccounts(u user) map[string]http.Header {
	return map[string]http.Header{
		"another account":              {asNobody: {"true"}},
		"another account with the key": {asNobody: {"true"}, "Authorization": {"Bearer " + u.key("send")}},
		"another account's page":       {"Origin": {"http://" + listenAsNobody(c.t, "127.0.0.1:0").Addr().String()}},
	}
}

func listenAsNobody(t *testing.T, address string) net.Listener {
	listener := check.Must(check.AsNobody(t, func() (net.Listener, error) { return net.Listen("tcp", address) }))
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// try returns a rule's column for what a request gets. It has no body, so one that gets in does little.
func (c *channel) try(route string, header http.Header) byte {
	method, path, _ := strings.Cut(route, " ")
	request := check.Must(http.NewRequestWithContext(c.t.Context(), method, c.url()+regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "0"), nil))
	request.Header, request.Host = header.Clone(), cmp.Or(header.Get("Host"), request.Host)
	isSocket := slices.Contains([]string{"/ws", "/tools", "/session", "/feed"}, path)
	if isSocket {
		maps.Copy(request.Header, http.Header{
			"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
		})
	}
	transport := &http.Transport{DisableKeepAlives: true}
	if header.Get(asNobody) != "" {
		conn := check.Must(check.AsNobody(c.t, func() (net.Conn, error) { return net.Dial("tcp", request.URL.Host) }))
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	}
	response, err := transport.RoundTrip(request)
	check.OK(c.t, err)
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return '1'
	case response.StatusCode == http.StatusForbidden:
		return '3'
	case isSocket && response.StatusCode != http.StatusSwitchingProtocols:
		return '?'
	}
	return '+'
}
