//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestEveryCommandWorksWithAPrivateServer(t *testing.T) {
	u := newUser(t)
	u.install("fail", "echo broken; exit 3")
	c := u.start("--private")
	c.Client = c.WithKey(u.key("send"))
	sends := func(got result, code int, text string) {
		check.Same(t, got.code, code)
		check.Mentions(t, c.prompt().Content, text)
	}
	tries := map[string]func(){
		"quick": func() {
			sends(u.run("quick", "-m", "by HTTP"), 0, "by HTTP")
			sends(u.run("quick", "--ws", "-m", "by socket"), 0, "by socket")
		},
		"run":   func() { sends(u.run("run", "Fix it.", "--", "fail"), 3, "broken") },
		"watch": func() { sends(u.pipe("ERROR full\n", "watch", "--match", "ERROR", "Look."), 0, "ERROR full") },
		"webhook": func() {
			p := u.with("AIUI_WEBHOOK_SECRET=a-long-shared-secret").spawn("webhook", "--port", "0", "Triage.")
			defer p.Process.Kill() //nolint:errcheck // it may have ended
			hook := client.New("http://127.0.0.1:" + regexp.MustCompile(`\d+`).FindString(p.until("port"))).WithKey("a-long-shared-secret")
			check.OK(t, hook.Call(t.Context(), "POST", "/", nil, map[string]string{"alert": "disk"}, &struct{}{}))
			check.Mentions(t, c.prompt().Content, "Triage.")
		},
		"proxy": func() {
			p := u.spawn("proxy", "--port", "0", "1") // the app need not be up
			defer p.Process.Kill()                    //nolint:errcheck // it may have ended
			var session map[string]any
			page := client.New("http://127.0.0.1:" + regexp.MustCompile(`\d+`).FindString(p.until("port")))
			check.OK(t, page.Call(t.Context(), "GET", "/@aiui/session", nil, nil, &session))
			check.Mentions(t, session, fmt.Sprint(c.info.Port))
			check.Same(t, strings.Contains(fmt.Sprint(session), u.key("send")), false)
		},
		"history": func() {
			id := c.send("Green?")
			c.tool("reply", fmt.Sprintf(`{"prompt_id":%q,"text":"Nearly.","final":false}`, id))
			waiting := u.spawn("history", id, "--wait")
			waiting.messages().until("Nearly.")
			c.answer(id, "Green.")
			check.Same(t, waiting.until(""), "Green.\n")
			check.Mentions(t, u.run("history"), "Green?")
			check.Mentions(t, u.run("history", "--clear"), "exit 0")
			check.Same(t, len(check.Must(c.History(t.Context(), 1, ""))), 0)
		},
		"stop": func() {
			id := c.send("Never mind.")
			check.Mentions(t, u.run("stop"), "exit 0", "stopping", id)
		},
		"list":   func() { check.Mentions(t, u.run("list", "--json"), `"private":true`, `"state":"unknown"`) },
		"undo":   func() { check.Mentions(t, u.run("undo", c.send("no changes")), "exit 1", "no changed files") },
		"logs":   func() { check.Mentions(t, u.run("logs"), "exit 0", "listening") },
		"open":   func() { check.Mentions(t, c.redeem(u.run("open", "--print").stdout, c.url()), `"approves":true`) },
		"doctor": func() { check.Mentions(t, u.run("doctor"), ", private", "no page was refused") },
	}
	reachesNoServer := []string{"claude", "completion", "config", "help", "init", "mcp", "serve", "voice"}
	_, listed, _ := strings.Cut(u.run("--help").stdout, "Set up:")
	listed, _, _ = strings.Cut(listed, "Flags:")
	for _, match := range regexp.MustCompile(`(?m)^  (\w+) `).FindAllStringSubmatch(listed, -1) {
		if try := tries[match[1]]; try != nil {
			try()
			delete(tries, match[1])
		} else if !slices.Contains(reachesNoServer, match[1]) {
			t.Errorf("%s is not tried by this test", match[1])
		}
	}
	check.Same(t, len(tries), 0)
}

func TestWhateverTakesADeadPrivateServersPortIsToldNothing(t *testing.T) {
	u := newSerialUser(t) // no other test may take the port
	c := u.start("--private")
	check.OK(t, c.Process.Kill())
	c.exitCode()
	var mu sync.Mutex
	var heard []string
	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, r.URL.Path+r.Header.Get("Authorization"))
		fmt.Fprintf(w, `{"ok":true,"pid":%d,"private":true,"id":"a","reply":"made up"}`, c.info.PID)
	}))
	check.OK(t, impostor.Listener.Close())
	impostor.Listener = check.Must(net.Listen("tcp", fmt.Sprint("127.0.0.1:", c.info.Port)))
	impostor.Start()

	check.Mentions(t, u.run("quick", "--wait", "-m", "asked in private"), "exit 1", "did not prove")
	check.Mentions(t, u.run("open", "--print"), "exit 1", "did not prove")
	check.OK(t, os.Remove(u.cache("keys/send")))
	check.Mentions(t, u.run("quick", "-m", "asked in private"), "exit 1", "keys/send")
	impostor.Close()
	check.Same(t, slices.Compact(heard), []string{"/health"})
}

func TestWhatAPrivateServerWasToldStaysPrivate(t *testing.T) {
	u := newUser(t)
	open := u.start()
	older := open.send("asked openly")
	open.stop()

	private := u.start("--private", "--log-content")
	private.Client = private.WithKey(u.key("send"))
	keyed := client.Prompt{Text: "in private", IdempotencyKey: "k"}
	id := check.Must(private.Send(t.Context(), keyed))
	private.answer(older, "answered in private")
	check.Same(t, len(check.Must(private.History(t.Context(), 9, ""))), 2)
	private.stop()

	open = u.start()
	listed := check.Must(open.History(t.Context(), 9, ""))
	check.Same(t, []any{len(listed), listed[0].ID, len(listed[0].Replies)}, []any{1, older, 0})
	for _, path := range []string{"/prompts/" + id, "/console/log/search?prompt=" + id} {
		check.Same(t, destination.StatusOf(open.Call(t.Context(), "GET", path, nil, nil, &struct{}{})), http.StatusNotFound)
	}
	check.Same(t, check.Must(open.Send(t.Context(), keyed)) == id, false)
	check.Mentions(t, u.run("history"), id, "answered in private")
	check.OK(t, open.ClearHistory(t.Context()))
	check.Mentions(t, u.run("history"), id)
	check.Mentions(t, u.run("history", "--clear"), "exit 0")
	check.Same(t, u.run("history", "--json").stdout, "[]\n")
}
