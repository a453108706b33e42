package app_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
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

// BenchmarkSearch looks for the oldest of 100,000 prompts: through the route that the console uses, and as history --grep does.
func BenchmarkSearch(b *testing.B) {
	cache, dir := b.TempDir(), realpath.Resolve(b.TempDir())
	b.Setenv("AIUI_CACHE", cache)
	store, began := history.Open(cache, dir), time.Now().Add(-time.Hour)
	for batch := range 100 {
		var events []domain.PromptEvent
		for i := batch * 1000; i < (batch+1)*1000; i++ {
			entry := &domain.HistoryEntry{ID: fmt.Sprint("p", i), At: began.Add(time.Duration(i) * time.Millisecond), Text: fmt.Sprintf("Why is order %d charged twice?", i)}
			events = append(events, domain.PromptEvent{Update: domain.Update{PromptID: entry.ID}, Prompt: entry},
				domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateReply, PromptID: entry.ID, Text: strings.Repeat("Because. ", 20), Final: true}})
		}
		check.OK(b, store.Append(events))
	}
	b.Run("route", func(b *testing.B) {
		for b.Loop() {
			r := start(b, app.Config{Dir: dir, History: history.Open(cache, dir), Logger: zap.NewNop()})
			check.Mentions(b, r.get("/prompts?grep=order+0+"), `"id":"p0"`)
		}
	})
	b.Run("command", func(b *testing.B) {
		pattern := regexp.MustCompile("order 0 ")
		for b.Loop() {
			project := check.Must(destination.OpenConversation(b.Context(), &destination.Destination{Dir: dir}))
			check.Same(b, len(check.Must(project.Search(b.Context(), 50, func(e domain.HistoryEntry) bool { return e.Mentions(pattern) }))), 1)
		}
	})
}
