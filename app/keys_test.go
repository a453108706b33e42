package app_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

var keys = app.Keys{Send: "the-sending-key-of-the-tests", Approve: "the-approving-key-of-the-tests"}

// holding returns a request's headers with a secret before the others.
func holding(secret string, headers ...string) []string {
	return append([]string{"Authorization", "Bearer " + secret}, headers...)
}

func (a answer) field(name string) string {
	var fields map[string]any
	_ = json.Unmarshal([]byte(a.body), &fields)
	text, _ := fields[name].(string)
	return text
}

func (r *rig) code(origin string, console bool) string {
	return r.post("/pair/codes", fmt.Sprintf(`{"origin":%q,"console":%t}`, origin, console), holding(keys.Approve)...).field("code")
}

func (r *rig) redeem(code, origin string) answer {
	return r.post("/pair", fmt.Sprintf(`{"code":%q}`, code), "Origin", origin)
}

func (r *rig) pair(origin string, console bool) (token string) {
	return r.redeem(r.code(origin, console), origin).field("token")
}

func TestNoRouteOfAPrivateServerIsOpenButThoseNamed(t *testing.T) {
	core, log := observer.New(zap.DebugLevel)
	secret := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "secret") })
	embedder := func(*app.Server) app.Additions {
		return app.Additions{Routes: []app.Route{{Path: "/builds/{id}", Handler: secret}, {Method: "PUT", Path: "/", Handler: secret}}}
	}
	r := start(t, app.Config{Private: true, Approvals: true, Keys: keys, Extensions: []app.Extension{embedder}, Logger: zap.New(core)})

	static, parameter := regexp.MustCompile(`^GET /([\w/-]+\.(js|css|svg|js\.LEGAL\.txt))?$`), regexp.MustCompile(`\{\w+\}`)
	var open, closed []string
	for _, mounted := range append(log.FilterMessage("routes mounted").All()[0].ContextMap()["routes"].([]any), "GET /no-such-route", "PATCH /health") {
		name := mounted.(string)
		method, path, _ := strings.Cut(name, " ")
		path = parameter.ReplaceAllString(path, "0")
		for _, headers := range [][]string{nil, holding("wrong"), holding(""), {"Origin", r.URL()}, {"Sec-WebSocket-Protocol", "aiui, aiui.key."}} {
			got := r.request(method, path+"?key="+keys.Send, strings.NewReader("{}"), headers...)
			switch {
			case got.header.Get("WWW-Authenticate") != "":
				check.Mentions(t, got, "Unauthorized", "private", "aiui-claude-channel")
				closed = append(closed, name)
			case !static.MatchString(name):
				open = append(open, name)
			}
		}
	}
	check.Same(t, slices.Compact(open), []string{"GET /health", "POST /pair"})
	check.Mentions(t, closed, "GET /builds/{id}", "PUT /", "GET /ws", "GET /feed", "POST /prompts/{id}/send", "GET /prompts", "POST /approvals/{id}")
	wantOK(t, r.get("/health"), fmt.Sprintf(`{"ok":true,"pid":%d,"private":true}`, r.Info().PID))
	wantOK(t, r.get("/builds/7", holding(keys.Send)...), "secret")
	check.Same(t, r.holdings(), holdings{})
	check.Same(t, strings.Contains(fmt.Sprint(log.All()), keys.Send), false)
}

func TestAKeyTravelsAsAHeaderOrASubprotocol(t *testing.T) {
	r := start(t, app.Config{Private: true, Keys: keys})
	for _, header := range []string{"Bearer " + keys.Send, "bearer  " + keys.Send, "Bearer " + keys.Approve} {
		check.Same(t, r.post("/prompt", `{"text":"x"}`, "Authorization", header).code, http.StatusOK)
	}
	socket, response, err := websocket.Dial(t.Context(), r.URL()+"/session", &websocket.DialOptions{Subprotocols: []string{"aiui.key." + keys.Send, "aiui"}}) //nolint:bodyclose // the library closes it
	check.OK(t, err)
	check.Same(t, response.Header.Values("Sec-WebSocket-Protocol"), []string{"aiui"})
	check.OK(t, socket.CloseNow())

	_, err = client.New(r.URL()).Connect(t.Context(), client.StreamOptions{Format: "text-concat"})
	check.Mentions(t, err, "private", "keys/send")
	for _, holder := range []*client.Client{client.New(r.URL()).WithKey(keys.Send), client.New(r.URL()).WithLocalKey(keys.Send)} {
		check.Must(holder.Connect(t.Context(), client.StreamOptions{Format: "text-concat"})).Close()
		check.Same(t, check.Must(holder.Health(t.Context())).CWD, r.Info().CWD)
	}
}

func TestALocalKeyGoesOnlyToAServerThatProvesItHoldsIt(t *testing.T) {
	genuine := start(t, app.Config{Private: true, Keys: keys})
	another := start(t, app.Config{Private: true, Keys: app.Keys{Send: keys.Send + "2", Approve: keys.Approve + "2"}})
	relay := httputil.NewSingleHostReverseProxy(check.Must(url.Parse(genuine.URL())))
	relay.Transport = web.Transport
	for name, impostor := range map[string]http.Handler{
		"passes on the real server's proof": relay,
		"only asks for the key":             http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }),
	} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			var heard []byte
			squatter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				heard = append(heard, check.Must(httputil.DumpRequest(request, true))...)
				impostor.ServeHTTP(w, request)
			}))
			_, err := client.New(squatter.URL).WithLocalKey(keys.Send).Send(t.Context(), client.Prompt{Text: "x"})
			squatter.Close()
			check.Same(t, err != nil && !errors.Is(err, client.ErrOutcomeUnknown), true)
			check.Mentions(t, string(heard), "nonce=")
			check.Same(t, strings.Contains(string(heard), keys.Send), false)
		})
	}
	_, err := client.New(another.URL()).WithLocalKey(keys.Send).Send(t.Context(), client.Prompt{Text: "x"})
	check.Mentions(t, err, "did not prove", "restart the server")
	open := start(t, app.Config{})
	check.Must(client.New(open.URL()).WithLocalKey(keys.Send).Send(t.Context(), client.Prompt{Text: "as released"}))
	check.Same(t, slices.Concat(genuine.contents(), another.contents(), open.contents()), []string{"as released"})
}

func TestOnlyTheApprovingKeyMakesACodeAndItWorksOnce(t *testing.T) {
	r := start(t, app.Config{Private: true, Keys: keys})
	const page = "http://localhost:5173"
	body := `{"origin":"` + page + `"}`
	check.Mentions(t, r.post("/pair/codes", body, holding(keys.Send)...), "Forbidden", "approving key")
	check.Mentions(t, r.post("/pair/codes", body, holding(r.pair(r.URL(), true), "Origin", r.URL())...), "Forbidden")
	check.Mentions(t, r.post("/pair/codes", body, holding(r.pair(r.URL(), true))...), "Forbidden")
	check.Mentions(t, r.post("/pair/codes", `{"origin":"null"}`, holding(keys.Approve)...), "Bad Request")

	code := r.code(page, false)
	check.Mentions(t, r.redeem(code, page), `"approves":false`, `"token"`)
	check.Mentions(t, r.redeem(code, page), "Unauthorized", "used already")
	check.Mentions(t, r.redeem(r.code(page, false), "http://localhost:3000"), "Unauthorized", "made for "+page)
	check.Mentions(t, r.redeem("", page), "Unauthorized")
	check.Same(t, strings.Contains(fmt.Sprint(r.log.All()), code), false)
}

func TestATokenIsForOneOriginAndOneRun(t *testing.T) {
	config := app.Config{Private: true, Approvals: true, Keys: keys}
	r, restarted := start(t, config), start(t, config)
	const page = "http://localhost:5173"
	token, console := r.pair(page, false), r.pair(r.URL(), true)
	r.post("/prompt", `{"text":"from a script"}`, holding(keys.Send)...)

	check.Same(t, r.post("/prompt", `{"text":"from the page"}`, holding(token, "Origin", page)...).code, http.StatusOK)
	check.Mentions(t, r.get("/prompts", holding(token, "Origin", "http://localhost:3000")...), "Unauthorized", "aiui-claude-channel open")
	check.Mentions(t, r.get("/prompts", holding(token)...), "Unauthorized")
	check.Mentions(t, restarted.get("/prompts", holding(token, "Origin", page)...), "Unauthorized")
	// A dev server's proxy can make its own origin the Host. The page is still not the console.
	asConsole := holding(token, "Origin", page, "Host", "localhost:5173")
	check.Same(t, strings.Contains(r.get("/prompts", asConsole...).body, "from a script"), false)
	check.Mentions(t, r.get("/approvals", asConsole...), "Forbidden")

	check.Mentions(t, r.get("/prompts", holding(console)...), "from a script", "from the page")
	wantOK(t, r.get("/approvals", holding(console)...), `{"ok":true,"approvals":[]}`)
	check.Mentions(t, r.get("/approvals", holding(console, "Origin", page)...), "Unauthorized")
	check.Mentions(t, r.request("DELETE", "/prompts", nil, holding(console)...), "Forbidden")
}

func TestAnAllowedHostHasAConsoleOfItsOwn(t *testing.T) {
	r := start(t, app.Config{AllowHosts: []string{"laptop.test"}, Approvals: true, Keys: keys})
	const console = "https://laptop.test"
	proxied := []string{"Host", "laptop.test", "Origin", console}
	check.Mentions(t, r.post("/prompt", `{"text":"x"}`), "Unauthorized")
	check.Mentions(t, r.post("/prompt", `{"text":"x"}`, proxied...), "Unauthorized")
	token := r.post("/pair", fmt.Sprintf(`{"code":%q}`, r.code(console, true)), proxied...).field("token")
	check.Same(t, r.post("/prompt", `{"text":"x"}`, holding(token, proxied...)...).code, http.StatusOK)
	check.Mentions(t, r.get("/prompts", holding(token, "Host", "laptop.test")...), `"sender":"console"`)
	check.Same(t, r.get("/approvals", holding(token, "Host", "laptop.test")...).code, http.StatusOK)
}

func TestStartRefusesKeysThatProtectNothing(t *testing.T) {
	for _, config := range []app.Config{
		{Private: true}, {Approvals: true}, {AllowHosts: []string{"a.test"}},
		{Private: true, Keys: app.Keys{Send: keys.Send}},
		{Private: true, Keys: app.Keys{Send: keys.Send, Approve: keys.Send}},
		{Private: true, Keys: app.Keys{Send: "short", Approve: keys.Approve}},
	} {
		config.Sink = &fake.Sink{}
		_, err := app.Start(t.Context(), config)
		check.Mentions(t, err, "two different Keys")
	}
}
