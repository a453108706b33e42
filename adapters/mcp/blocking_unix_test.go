//go:build unix

package mcp_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/mcp"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func TestStreamsThatTurnBlockingHoldNothingUp(t *testing.T) {
	stdin, toServer, err := os.Pipe()
	check.OK(t, err)
	fromServer, stdout, err := os.Pipe()
	check.OK(t, err)
	server := mcp.NewServer(mcp.Options{})
	backend := check.Must(app.Start(t.Context(), app.Config{Sink: server, Port: app.NoPort, Attachments: &fake.Store{}}))
	served := make(chan error)
	go func() { served <- server.Serve(context.Background(), bare{backend}, stdin, stdout) }()
	lines := bufio.NewReader(fromServer)
	ask := func(request string) {
		check.Must(io.WriteString(toServer, request+"\n"))
		check.Must(lines.ReadString('\n'))
	}
	ask(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}` + "\n" + `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	check.OK(t, server.SendPrompt(t.Context(), domain.Prompt{Content: "the host is ready"}))
	check.Must(lines.ReadString('\n'))

	_, _ = stdin.Fd(), stdout.Fd() // Fd puts a file in blocking mode
	ask(`{"jsonrpc":"2.0","id":2,"method":"ping"}`)
	runtime.GC() // it never returns if a read blocks without the scheduler's knowledge

	brief, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = lines.Peek(1) // the write has begun
		cancel()
	}()
	pending, begun := errors.AsType[*ports.PendingError](server.SendPrompt(brief, domain.Prompt{Content: strings.Repeat("x", 1<<20)}))
	check.Same(t, begun, true)
	check.Must(lines.ReadString('\n'))
	check.OK(t, <-pending.Done)
	check.OK(t, errors.Join(toServer.Close(), <-served, backend.Close(), stdin.Close(), stdout.Close(), fromServer.Close()))
}
