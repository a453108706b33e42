package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestASenderWhoHangsUpIsNotTakenForRoot(t *testing.T) {
	u := newUser(t)
	c := u.start()
	messages := c.messages()
	// The server is suspended, so that the connection has closed by the time it is accepted.
	check.OK(t, c.Process.Signal(syscall.SIGSTOP))
	var stopped syscall.WaitStatus
	check.Must(syscall.Wait4(c.Process.Pid, &stopped, syscall.WUNTRACED, nil))
	conn := check.Must(check.AsNobody(t, func() (net.Conn, error) { return net.Dial("tcp", strings.TrimPrefix(c.url(), "http://")) }))
	check.Must(io.WriteString(conn, "POST /prompt HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\nContent-Length: 8\r\n\r\nstranger"))
	check.OK(t, conn.Close())
	check.OK(t, c.Process.Signal(syscall.SIGCONT))
	messages.until("cannot be found")
	c.send("the first to arrive")
}

func TestAllowOriginAdmitsAnotherAccountsPage(t *testing.T) {
	u := newUser(t)
	page := fmt.Sprint("http://localhost:", listenAsNobody(t, "127.0.0.1:0").Addr().(*net.TCPAddr).Port)
	ask := func(c *channel) error {
		return c.Call(t.Context(), "GET", "/health", http.Header{"Origin": {page}}, nil, new(any))
	}
	check.Mentions(t, ask(u.start()), "another account", "--allow-origin")
	check.OK(t, ask(u.in("other").start("--allow-origin", page)))
}

func TestNothingGoesToAPortThatAnotherAccountHasTaken(t *testing.T) {
	u := newUser(t)
	c := u.start()
	chosen := destination.ClientWith(c.info, "")
	check.OK(t, c.Process.Kill())
	c.exitCode()
	var requests atomic.Int32
	impostor := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprintf(w, `{"ok":true,"pid":%d}`, c.info.PID)
	})}
	listener := listenAsNobody(t, strings.TrimPrefix(c.url(), "http://"))
	go func() { _ = impostor.Serve(listener) }()
	defer impostor.Close()

	check.Mentions(t, u.run("quick", "-m", "mine"), "exit 1", "no channel server is running")
	_, err := chosen.Send(t.Context(), client.Prompt{Text: "mine"})
	check.Mentions(t, err, "another account")
	check.Same(t, requests.Load(), 0)
}

func TestQuickAsksBeforeItLeavesTheRepository(t *testing.T) {
	u := newUser(t)
	c, other := u.start(), u.in("other")
	other.write(".git/HEAD", "")
	for _, answer := range []struct {
		typed string
		code  int
	}{{"", 1}, {"y", 0}} {
		asking := other.atTerminal("quick", "-m", "after "+answer.typed)
		check.Must(io.WriteString(asking.stdin, answer.typed+"\n"))
		asking.until("Use it? [y/N]")
		check.Same(t, asking.exitCode(), answer.code)
	}
	check.Same(t, c.prompt().Content, "after y")
}

func TestWithApprovalsClaudeMayNotReadTheKeys(t *testing.T) {
	u := newLaunchUser(t)
	want := []string{"Read(/" + u.cache("keys") + "/**)", "Read(/" + u.cache("pairing") + "/**)"}
	check.Same(t, u.launch().settings.Permissions.Deny, nil)
	check.Same(t, u.launch("--approvals").settings.Permissions.Deny, want)
	for range 2 {
		check.Mentions(t, u.run("init", "--approvals"), "exit 0")
	}
	check.Same(t, parseSettings(t, u.read(".claude/settings.local.json")).Permissions.Deny, want)
}
