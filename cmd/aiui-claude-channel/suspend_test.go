//go:build unix

package main

import (
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestSenderWhoGaveUpOnASuspendedServerSendsNothing(t *testing.T) {
	c := newUser(t).start()
	c.send("before")
	check.OK(t, c.Process.Signal(syscall.SIGSTOP))
	var status syscall.WaitStatus
	check.Must(syscall.Wait4(c.Process.Pid, &status, syscall.WUNTRACED, nil))

	post := func(text string) *net.TCPConn {
		conn := check.Must(net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: c.info.Port}))
		t.Cleanup(func() { _ = conn.Close() })
		check.Must(fmt.Fprintf(conn, "POST /prompt HTTP/1.0\r\nHost: localhost\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s", len(text), text))
		return conn
	}
	gaveUp := post("gave up")
	check.OK(t, gaveUp.CloseWrite()) // to the server it has left, yet the test can read its answer
	post("waited")
	check.OK(t, c.Process.Signal(syscall.SIGCONT))

	statusLine, _, _ := strings.Cut(string(check.Must(io.ReadAll(gaveUp))), "\r\n")
	check.Same(t, statusLine, "HTTP/1.0 503 Service Unavailable")
	check.Same(t, c.prompt().Content, "waited")
}
