package app_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func TestPromptHasOneIDInReplyHostAndLog(t *testing.T) {
	offline(t, app.Config{Tag: "mine"}, func(t *testing.T, r *rig) {
		id := r.stream("text-concat").finish("t1", `{"text":"a secret"}`).PromptID
		check.Same(t, r.prompt(), domain.Prompt{ID: id, Content: "a secret", Meta: map[string]string{"kind": "prompt", "prompt_id": id}})
		line := r.log.FilterField(zap.String("prompt", id)).All()[0].ContextMap()
		for field, want := range map[string]any{"tag": "mine", "thread": "t1", "format": "text-concat", "status": "written", "content": nil} {
			check.Same(t, line[field], want)
		}
		check.Same(t, len(id), 16)
	})
}

func TestHostThatIsNotReadyForFiveSecondsCostsARetryAndNothingElse(t *testing.T) {
	for format, parts := range map[string][2]string{"text-concat": {`{"text":"one "}`, `{"text":"two"}`}, "attachments": {"one ", "two"}} {
		offline(t, app.Config{}, func(t *testing.T, r *rig) {
			ws, began := r.stream(format), time.Now()
			r.sink.Pause()
			ws.send("t", parts[0])
			ack := ws.finish("t", parts[1])
			check.Same(t, ack, domain.Ack{ThreadID: "t", Error: ack.Error, Retry: true})
			check.Same(t, time.Since(began), 5*time.Second)
			r.sink.Resume()
			synctest.Wait()
			check.Same(t, r.contents(), nil)
			check.Same(t, ws.finish("t", "ignored").Closed, true)
			check.Same(t, r.contents(), []string{"one two"})
		})
	}
}

func TestPromptWhoseSenderLeftIsNeverDelivered(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws := r.stream("attachments")
		r.sink.Pause()
		ws.attach("first", `"id":"f"`, "file")
		ws.pipeline("first", strings.Repeat("x", 100<<10))
		ws.pipeline("second", "second")
		ws.Close()
		time.Sleep(time.Second)
		r.sink.Resume()
		synctest.Wait()
		check.Same(t, r.holdings(), holdings{})
	})
}

func TestPromptThatLayInItsSocketDuringASuspensionNeedsItsSender(t *testing.T) {
	var resumed time.Time
	offline(t, app.Config{LastResumed: func() time.Time { return resumed }}, func(t *testing.T, r *rig) {
		sendAndLeave := func(text string) {
			ws := r.stream("attachments")
			ws.pipeline("t", text)
			ws.Close()
			time.Sleep(time.Second)
		}
		resumed = time.Now()
		check.Same(t, r.stream("attachments").finish("t", "waited").OK, true)
		sendAndLeave("gave up")
		sendAndLeave("did not want a reply")
		check.Same(t, r.contents(), []string{"waited", "did not want a reply"})
	})
}

func TestFramesReadAheadDuringAWaitKeepTheirOrder(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws, want := r.stream("attachments"), []string{"a", "b", strings.Repeat("c", 100<<10), "d"}
		r.sink.Pause()
		for _, text := range want {
			ws.pipeline(text[:1], text)
		}
		time.Sleep(time.Second)
		r.sink.Resume()
		for _, text := range want {
			check.Mentions(t, ws.next(), `"ok":true,"threadId":"`+text[:1])
		}
		check.Same(t, r.contents(), want)
	})
}

func TestPendingPromptIsNeverRepeated(t *testing.T) {
	var writes int
	var written chan error
	stalled := ports.SinkFunc(func(ctx context.Context, _ domain.Prompt) error {
		writes++
		<-ctx.Done()
		return &ports.PendingError{Done: written}
	})
	offline(t, app.Config{Sink: stalled}, func(t *testing.T, r *rig) {
		written = make(chan error, 1)
		ws, keyed := r.stream("attachments"), domain.Envelope{ThreadID: "t", Fin: true, IdempotencyKey: "k"}
		ws.attach("t", `"id":"f"`, "file")
		first := ws.frame(keyed, "deploy")
		other := r.stream("attachments")
		other.attach("t", `"id":"f"`, "file")
		for _, ack := range []domain.Ack{first, ws.finish("t", ""), other.frame(keyed, "deploy")} {
			check.Same(t, ack.OK, false)
			check.Same(t, ack.Pending, true)
			check.Same(t, ack.PromptID, first.PromptID)
		}
		other.Close()
		synctest.Wait()
		written <- nil
		ack := ws.finish("t", "")
		check.Same(t, ack.OK, true)
		check.Same(t, ack.PromptID, first.PromptID)
		check.Same(t, writes, 1)
		check.Same(t, len(r.store.Files()), 1)
	})
}

func TestSameKeySendsOnceAndARefusalFreesIt(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		send := func() domain.Ack {
			ws := r.stream("attachments")
			ws.attach("t", `"id":"f"`, "file")
			defer ws.Close()
			return ws.frame(domain.Envelope{ThreadID: "t", Fin: true, IdempotencyKey: "k"}, "deploy")
		}
		r.sink.Pause()
		refused := later(send)
		time.Sleep(4 * time.Second)
		second, third := later(send), later(send)
		check.Same(t, (<-refused).Retry, true)
		r.sink.Resume()
		id := r.prompt().ID
		check.Same(t, []string{(<-second).PromptID, (<-third).PromptID, send().PromptID}, []string{id, id, id})
		synctest.Wait()
		check.Same(t, r.holdings(), holdings{prompts: 1, files: 1})
	})
}

func TestSinkThatPanicsRefusesThePrompt(t *testing.T) {
	offline(t, app.Config{Sink: ports.SinkFunc(func(context.Context, domain.Prompt) error { panic("oops") })}, func(t *testing.T, r *rig) {
		check.Mentions(t, r.stream("text-concat").finish("t", `{"text":"x"}`).Error, "not delivered", "oops")
	})
}

func TestProcessorPanicIsLoggedWithItsStack(t *testing.T) {
	format := domain.NewFormat(domain.RawCodec, func(*domain.Thread) domain.Processor[io.Reader] { panic("oops") })
	offline(t, app.Config{Formats: map[string]domain.Format{"mine": format}}, func(t *testing.T, r *rig) {
		check.Mentions(t, r.stream("mine").send("t", "").Error, "oops")
		check.Mentions(t, r.log.FilterMessage("a processor panicked").All()[0].ContextMap(), "delivery_test.go")
	})
}

func TestNothingIsProcessedAfterAFatalError(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws := r.stream("attachments")
		ws.pipeline("a", "before")
		ws.SendText("text")
		ws.pipeline("b", "after")
		check.Mentions(t, ws.next(), `"closed":true`)
		check.Mentions(t, ws.next(), `"fatal":true`)
		check.Mentions(t, ws.next(), "code 1008")
		check.Same(t, r.contents(), []string{"before"})
	})
}

func TestShutdownTellsWaitingSendersBeforeItCloses(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		waiting, view := r.stream("attachments"), r.dial("/session")
		r.sink.Pause()
		waiting.pipeline("t", "x")
		synctest.Wait()
		check.OK(t, r.Close())
		check.Mentions(t, waiting.next(), `"ok":false`, "shutting down")
		for _, p := range []peer{waiting, view, r.dial("/tools")} {
			check.Mentions(t, p.next(), "code 1001")
		}
	})
}

func TestLimitHelloDeadline(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		slow, silent := r.dial("/ws"), r.dial("/ws")
		time.Sleep(10*time.Second - time.Millisecond)
		check.Same(t, check.Must(slow.Frame(t.Context(), domain.Envelope{Kind: "hello", Format: "attachments"}, nil)).OK, true)
		check.Mentions(t, silent.next(), `"fatal":true`, "10 s")
		time.Sleep(time.Hour)
		check.Same(t, slow.finish("t", "x").OK, true)
	})
}

func TestLimitText(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		chunk := strings.Repeat("x", 1<<20)
		fill := func(ws peer, thread string) {
			for range 32 {
				check.Same(t, ws.send(thread, `{"text":"`+chunk+`"}`).Error, "")
			}
		}
		ws, other := r.stream("text-concat"), r.stream("text-concat")
		fill(ws, "longest")
		check.Mentions(t, ws.send("longest", `{"text":"x"}`).Error, "32 MiB")
		check.Mentions(t, ws.finish("longest", `{"text":"x"}`).Error, "32 MiB")
		for i := range 7 {
			fill(ws, fmt.Sprint(i))
		}
		check.Mentions(t, other.send("t", `{"text":"x"}`).Error, "256 MiB")
		check.Same(t, other.finish("whole", `{"text":"others carry on"}`).OK, true)
		check.Same(t, ws.finish("longest", "").OK, true)
		check.Same(t, len(r.store.Files()[r.sink.Prompts()[1].Meta["file_path"]]), 32<<20)
		check.Same(t, other.send("t", `{"text":"x"}`).OK, true)
	})
}

func TestLimitLongMessagesStillArriving(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		stall, resume := io.Pipe()
		head := domain.Envelope{Kind: "data", ThreadID: "t"}.Frame(nil)
		for range 8 {
			r.stream("text-concat").SendBinary(io.MultiReader(bytes.NewReader(head), io.LimitReader(check.Zeros{}, 32<<20), stall))
			synctest.Wait()
		}
		ws, long := r.stream("text-concat"), `{"text":"`+strings.Repeat("x", 1<<20)+`"}`
		check.Mentions(t, ws.send("t", long).Error, "256 MiB")
		check.Same(t, ws.send("t", `{"text":"short"}`).OK, true)
		resume.CloseWithError(errors.New("dropped"))
		synctest.Wait()
		check.Same(t, ws.send("t", long).OK, true)
	})
}

func TestStartSaysWhatIsWrongWithItsConfig(t *testing.T) {
	sink := &fake.Sink{}
	for want, config := range map[string]app.Config{
		"needs either a Sink or Inbox": {},
		"70000 is not a port":          {Sink: sink, Port: 70000},
		`"*" is not an origin`:         {Sink: sink, AllowOrigins: []string{"*"}},
		"cannot be used":               {Sink: sink, Port: start(t, app.Config{}).Info().Port},
	} {
		_, err := app.Start(t.Context(), config)
		check.Mentions(t, err, want)
		check.Same(t, strings.Contains(err.Error(), "could not build"), false)
	}
}

func TestStablePortNeverChanges(t *testing.T) {
	check.Same(t, app.StablePortFor("/home/dev/shop"), 20958)
}

func TestAKeyThatWasUsedForOtherContentIsRefused(t *testing.T) {
	for _, config := range []app.Config{{}, {History: &fake.History{}}} {
		r := start(t, config)
		id := r.post("/prompt", `{"text":"deploy"}`, "Idempotency-Key", "k").id()
		check.Mentions(t, r.post("/prompt", `{"text":"roll back"}`, "Idempotency-Key", "k"), "Unprocessable Entity", "other words or files", id)

		ws := r.stream("attachments")
		ws.attach("t", `"id":"f"`, "file")
		ack := ws.frame(domain.Envelope{ThreadID: "t", Fin: true, IdempotencyKey: "k"}, "deploy")
		check.Mentions(t, ack.Error, "other words or files")
		check.Same(t, []any{ack.OK, ack.Retry, ack.PromptID}, []any{false, false, ""})

		check.Same(t, r.post("/prompt", `{"text":"deploy"}`, "Idempotency-Key", "k").id(), id)
		check.Same(t, r.contents(), []string{"deploy"})
	}
}

func TestAPromptThatTheModelHasIsNotCalledPending(t *testing.T) {
	var server *rig
	slowToReport := ports.SinkFunc(func(ctx context.Context, prompt domain.Prompt) error {
		check.OK(t, server.Reply(prompt.ID, domain.Reply{Text: "On it."}))
		<-ctx.Done()
		return &ports.PendingError{Done: make(chan error)}
	})
	offline(t, app.Config{Sink: slowToReport}, func(t *testing.T, r *rig) {
		server = r
		ack := r.stream("attachments").finish("t", "deploy")
		check.Same(t, ack.Error, "")
		check.Same(t, ack.OK, true)
	})
}
