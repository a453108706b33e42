package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"go.uber.org/goleak"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type rig struct {
	*client.Client
	server *app.Server
	sink   fake.Sink
	store  fake.Store
}

func start(t *testing.T) *rig {
	r := &rig{}
	r.server = check.Must(app.Start(t.Context(), app.Config{Sink: &r.sink, Attachments: &r.store}))
	t.Cleanup(func() { check.OK(t, r.server.Close()) })
	r.Client = client.New(r.server.URL() + "/")
	return r
}

func (r *rig) thread(t *testing.T, format string) *client.Thread {
	stream := check.Must(r.Connect(t.Context(), client.StreamOptions{Format: format}))
	t.Cleanup(stream.Close)
	return stream.OpenThread("")
}

func TestFilesArriveOverBothTransports(t *testing.T) {
	r, content := start(t), strings.Repeat("0123456789", 300_000)
	file := func() client.File { return client.File{Name: `é "1" 100%22.csv`, Content: strings.NewReader(content)} }
	check.Must(r.Send(t.Context(), client.Prompt{Text: "\ufefflook", Files: []client.File{file()}}))
	thread := r.thread(t, "attachments")
	check.OK(t, thread.Attach(t.Context(), file()))
	check.Must(thread.Finish(t.Context(), []byte("\ufefflook")))
	for range 2 {
		prompt := check.Must(r.sink.Next(t.Context()))
		check.Same(t, []string{prompt.Content, prompt.Meta["file_name"], prompt.Meta["file_type"]}, []string{"\ufefflook", file().Name, "text/csv"})
		check.Same(t, string(r.store.Files()[prompt.Meta["file_path"]]), content)
	}
}

func TestFileThatCannotBeReadToItsEndSendsNothing(t *testing.T) {
	r := start(t)
	file := func() client.File {
		return client.File{Name: "cut.bin", Content: io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))}
	}
	_, err := r.Send(t.Context(), client.Prompt{Files: []client.File{file()}})
	check.Mentions(t, err, "cut.bin")
	check.Same(t, errors.Is(err, client.ErrOutcomeUnknown), false)
	thread := r.thread(t, "attachments")
	check.Mentions(t, thread.Attach(t.Context(), file()), "cut.bin")
	_, err = thread.Finish(t.Context(), []byte("look"))
	check.Mentions(t, err, "earlier frame")
	check.Same(t, len(r.sink.Prompts()), 0)
}

func TestThreadWithAGapIsNeverFinishedAndAHeldUpOneCanBe(t *testing.T) {
	r := start(t)
	gap, held := r.thread(t, ""), r.thread(t, "")
	check.Must(gap.Send(t.Context(), map[string]any{"text": "do "}))
	_, _ = gap.Send(t.Context(), map[string]any{"text": []string{"NOT "}})
	_, err := gap.Finish(t.Context(), map[string]any{"text": "delete"})
	check.Mentions(t, err, "earlier frame")

	r.sink.Fail(errors.New("busy"))
	_, err = held.Finish(t.Context(), map[string]any{"text": "kept"})
	refusal, _ := errors.AsType[*client.Refusal](err)
	check.Same(t, refusal.Retry, true)
	r.sink.Fail(nil)
	id := check.Must(held.Finish(t.Context(), nil)).PromptID
	check.Same(t, r.sink.Prompts(), []domain.Prompt{{ID: id, Content: "kept", Meta: map[string]string{"kind": "prompt", "prompt_id": id}}})
}

func TestLostAnswerIsAnUnknownOutcomeAndAClosedPortIsNot(t *testing.T) {
	requests := make(chan struct{}, 9)
	vanishing := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		requests <- struct{}{}
		panic(http.ErrAbortHandler)
	}))
	prompt := client.Prompt{Text: "deploy", IdempotencyKey: "k"}
	_, lost := client.New(vanishing.URL).Send(t.Context(), prompt)
	vanishing.Close()
	_, refused := client.New(vanishing.URL).Send(t.Context(), prompt)
	check.Same(t, errors.Is(lost, client.ErrOutcomeUnknown), true)
	check.Same(t, refused != nil, true)
	check.Same(t, errors.Is(refused, client.ErrOutcomeUnknown), false)
	check.Same(t, len(requests), 1)
}

func TestKeyedPromptGoesOnceAndItsWaitEndsWithTheCause(t *testing.T) {
	r, prompt := start(t), client.Prompt{Text: "deploy", IdempotencyKey: "k", Meta: map[string]string{"run": "1"}}
	id := check.Must(r.Send(t.Context(), prompt))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, err := r.Ask(ctx, prompt, nil)
	refusal, _ := errors.AsType[*client.Refusal](err)
	check.Same(t, refusal.PromptID, id)
	check.Same(t, refusal.Status, domain.StatusWritten)
	check.Same(t, len(r.sink.Prompts()), 1)
	check.Mentions(t, err, "no sign whether the model saw it")
}

func TestConnectRelaysTheServersReason(t *testing.T) {
	_, err := start(t).Connect(t.Context(), client.StreamOptions{Format: "nope"})
	check.Mentions(t, err, "attachments, intent-v1, screenshots, text-concat")
}

func TestSession(t *testing.T) {
	r, heard := start(t), make(chan string, 9)
	first := check.Must(r.JoinSession(t.Context(), client.SessionOptions{
		Role:      "app",
		OnSet:     func(slot string, value json.RawMessage, _ string) { heard <- slot + "=" + string(value) },
		OnPublish: func(topic string, payload json.RawMessage, _ string) { heard <- topic + ":" + string(payload) },
	}))
	defer first.Close()
	check.OK(t, first.Set(t.Context(), "n", json.RawMessage("9007199254740993")))
	check.Mentions(t, first.Set(t.Context(), "n", strings.Repeat("x", 5<<20)), "4 MiB")

	late := check.Must(r.JoinSession(t.Context(), client.SessionOptions{}))
	check.Same(t, string(late.Get("n")), "9007199254740993")
	check.Same(t, late.Peers()[0].ClientID, first.ClientID())
	check.OK(t, late.Publish(t.Context(), "t", 1))
	check.Same(t, []string{<-heard, <-heard}, []string{"n=9007199254740993", "t:1"})
	check.OK(t, r.server.Close())
	<-late.Done()
	check.Mentions(t, late.Set(t.Context(), "n", 1), "shutting down")
}

func TestToolsFailPanicAndAreCancelled(t *testing.T) {
	r, cancelled := start(t), make(chan error)
	tools := check.Must(r.OfferTools(t.Context(), "go",
		client.Tool{Name: "panic", Run: func(context.Context, json.RawMessage) (any, error) { panic("oops") }},
		client.Tool{Name: "slow", Run: func(ctx context.Context, _ json.RawMessage) (any, error) {
			<-ctx.Done()
			cancelled <- ctx.Err()
			return nil, ctx.Err()
		}}))
	defer tools.Close()
	_, err := r.server.CallPageTool(t.Context(), domain.ToolCall{Name: "panic"})
	check.Mentions(t, err, "oops")
	_, _ = r.server.CallPageTool(t.Context(), domain.ToolCall{Name: "slow", Timeout: time.Millisecond})
	check.Same(t, <-cancelled, context.Canceled)
	_, err = r.OfferTools(t.Context(), "bad", client.Tool{Name: "odd", InputSchema: []byte(`{"type":"string"}`)})
	check.Mentions(t, err, `"odd" is not listed`)
}
