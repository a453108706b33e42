package app_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// playback is a connection that says hello, and then sends frames while the benchmark runs.
type playback struct {
	b       *testing.B
	frame   func(i int) []byte
	sent    int
	message bytes.Reader
}

func (p *playback) Receive() (io.Reader, bool, error) {
	switch p.sent++; {
	case p.sent == 1:
		p.message.Reset(domain.Envelope{Kind: "hello", Format: "text-concat"}.Frame(nil))
	case p.b.Loop():
		p.message.Reset(p.frame(p.sent))
	default:
		return nil, false, io.EOF
	}
	return &p.message, true, nil
}

func (p *playback) Send(reply []byte) error {
	if !bytes.HasPrefix(reply, []byte(`{"ok":true`)) {
		p.b.Fatalf("%s", reply)
	}
	return nil
}

func (*playback) Close(int, string) {}

// play sends threads of the given number of frames, each with text.
func play(b *testing.B, frames int, text string) {
	discard := ports.SinkFunc(func(context.Context, domain.Prompt) error { return nil })
	r := start(b, app.Config{Sink: discard, Port: app.NoPort, Logger: zap.NewNop()})
	envelope := domain.Envelope{Kind: "data", ThreadID: "0000000000"}
	payload := fmt.Appendf(nil, `{"text":%q}`, text)
	middle := envelope.Frame(payload)
	envelope.Fin = true
	last, id := envelope.Frame(payload), bytes.Index(middle, []byte(envelope.ThreadID))
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	check.OK(b, r.ServeConn("/ws", &playback{b: b, frame: func(i int) []byte {
		if i%frames > 0 {
			return middle
		}
		copy(last[id:id+10], middle[id:])
		_ = fmt.Appendf(middle[id:id], "%010d", i)
		return last
	}}))
}

func BenchmarkTextFrame(b *testing.B) { play(b, 1000, strings.Repeat("y", 64)) }

func BenchmarkLargePrompt(b *testing.B) { play(b, 1, strings.Repeat("FAIL café line\n", 30_000)) }

// BenchmarkStart builds, starts and closes a server as mcp does. A real start also pays for touching the program's pages.
func BenchmarkStart(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		stdin, host := io.Pipe()
		server := check.Must(app.Start(b.Context(), app.Config{Dir: dir, Stdio: &app.Stdio{In: stdin, Out: io.Discard}}))
		check.OK(b, errors.Join(host.Close(), server.Close()))
	}
}
