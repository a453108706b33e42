//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

type runningProxy struct {
	process
	port int
}

func (u user) startProxy(args ...string) runningProxy {
	p := runningProxy{process: u.spawn(append([]string{"proxy"}, args...)...)}
	check.Must(fmt.Sscanf(p.until(""), `AIUI_CHANNEL_PROXY {"port":%d}`, &p.port))
	return p
}

func (u user) startApp() string {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><head></head>") }))
	u.t.Cleanup(app.Close)
	return app.URL
}

func (p runningProxy) open(path string) string {
	request := check.Must(http.NewRequestWithContext(p.t.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d%s", p.port, path), nil))
	request.Header.Set("Sec-Fetch-Dest", "document")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	check.OK(p.t, err)
	defer response.Body.Close()
	check.Same(p.t, response.StatusCode, http.StatusOK)
	return string(check.Must(io.ReadAll(response.Body)))
}

func (p runningProxy) session() string { return p.open("/@aiui/session") }

func (c *channel) discovered() string {
	return fmt.Sprintf(`{"url":"http://127.0.0.1:%d"}`, c.info.Port)
}

func TestProxySaysWhatToOpenAndKeepsItsPort(t *testing.T) {
	u := newUser(t)
	app := u.startApp()
	p := u.startProxy("--key", "Ctrl+Shift+K", "--side", "left", app+"/admin/")
	check.Mentions(t, check.Must(bufio.NewReader(p.stderr).ReadString('\n')), fmt.Sprintf("Open http://localhost:%d/admin/ ", p.port))
	check.Mentions(t, p.open("/"), `data-root="`+u.dir+`" data-key="Ctrl+Shift+K" data-side="left"`)
	check.Mentions(t, u.run("proxy", app), "exit 1", "running already", "--port")
	check.OK(t, p.Process.Signal(syscall.SIGINT))
	check.Same(t, p.exitCode(), 0)
	check.Same(t, u.startProxy(app).port, p.port)
	check.Same(t, u.list("."), nil)
}

func TestProxyNamesWhatIsWrongWithItsArguments(t *testing.T) {
	u := newUser(t)
	app := u.startApp()
	check.Mentions(t, u.run("proxy"), "exit 2", "such as 8000")
	check.Mentions(t, u.run("proxy", "https://192.0.2.1"), "exit 2", "not on loopback")
	check.Mentions(t, u.run("proxy", "--side", "top", app), "exit 2", "left or right")
	for _, key := range []string{"Ctrl", "Ctrl+", "Hyper+K"} {
		check.Mentions(t, u.run("proxy", "--key", key, app), "exit 2", "is not a key")
	}
	check.Mentions(t, u.run("proxy", "--port", app[len("http://127.0.0.1:"):], app), "exit 1", "the app's own")
}

func TestProxyFindsOnlyThisProjectsSessionAndStaysWithIt(t *testing.T) {
	u := newUser(t)
	u.in("other").start("--port", "0")
	p := u.startProxy("--port", "0", u.startApp())
	check.Same(t, p.session(), `{"error":"no session is running in `+u.dir+`: start one there with aiui-claude-channel claude"}`)
	first := u.start("--port", "0")
	check.Same(t, p.session(), first.discovered())
	second := u.start("--port", "0")
	check.Same(t, p.session(), first.discovered())
	check.Same(t, u.startProxy("--port", "0", u.startApp()).session(), second.discovered())

	check.OK(t, first.Process.Signal(syscall.SIGSTOP))
	var status syscall.WaitStatus
	check.Must(syscall.Wait4(first.Process.Pid, &status, syscall.WUNTRACED, nil))
	check.Mentions(t, p.session(), "is not responding", `"unresponsive":true`)
	check.OK(t, first.Process.Kill())
	first.exitCode()
	check.Same(t, p.session(), second.discovered())
}

func TestProxyTakesATag(t *testing.T) {
	u := newUser(t)
	app := u.startApp()
	wanted := u.start("--port", "0", "--tag", "ui-1")
	u.start("--port", "0", "--tag", "ui-2")
	session := func(tag string) string { return u.startProxy("--port", "0", "--tag", tag, app).session() }
	check.Same(t, session("ui-1"), wanted.discovered())
	check.Mentions(t, session("ui"), "several sessions match", "ui-1, ui-2")
	check.Mentions(t, session("api"), `no session with the tag \"api\"`)
}

func TestProxyNamesAPrivateSessionOnlyIfItHoldsTheKeyAndLendsNone(t *testing.T) {
	u := newUser(t)
	c := u.start("--port", "0", "--private")
	p := u.startProxy("--port", "0", u.startApp())
	check.Same(t, p.session(), c.discovered())
	u.write(u.cache("keys/send"), "another-key-of-a-good-length\n")
	check.Mentions(t, p.session(), "does not hold your key")
}
