package domain_test

import (
	"errors"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

type note struct {
	Say []string `json:"say"`
}

func scripted(process func(*domain.Thread, domain.Frame[*note]) error) connection {
	return connect(domain.NewFormat(domain.JSONCodec[note], func(thread *domain.Thread) domain.Processor[*note] {
		return func(frame domain.Frame[*note]) error { return process(thread, frame) }
	}), `{"app":1}`)
}

func sayAll(thread *domain.Thread, frame domain.Frame[*note]) error {
	for _, text := range frame.Payload.Say {
		if err := thread.SendPrompt(text, nil); err != nil {
			return err
		}
	}
	if frame.Fin {
		thread.Close()
	}
	return nil
}

func TestFinThatTheHostHeldUpIsRetriedWhole(t *testing.T) {
	c := scripted(sayAll)
	c.failures = []error{nil, domain.ErrUnavailable, domain.ErrPending}
	wantAck(t, c.finish("a", `{"say":["one","two","three"]}`), "refused retry")
	wantAck(t, c.send("a", `{"say":["too late"]}`), "refused", "send fin again")
	wantAck(t, c.finish("a", `ignored`), "refused retry pending")
	wantAck(t, c.finish("a", `{"say":["ignored"]}`), "ok closed")
	check.Same(t, c.texts(), []string{"one", "two", "three"})
	check.Same(t, c.undropped, 0)
}

func TestPromptsOfOneFinGetKeysOfTheirOwn(t *testing.T) {
	c := scripted(sayAll)
	key := string(make([]byte, 256))
	wantAck(t, c.Receive(domain.Envelope{Kind: "data", ThreadID: "a", Fin: true, IdempotencyKey: key}.Frame([]byte(`{"say":["one","two"]}`)), nil), "ok closed")
	if first, second := c.sent[0].IdempotencyKey, c.sent[1].IdempotencyKey; first != key || second == "" || second == key {
		t.Fatalf("keys are %q and %q", first, second)
	}
}

func TestProcessorCannotHideThatTheHostRefused(t *testing.T) {
	c := scripted(func(thread *domain.Thread, _ domain.Frame[*note]) error {
		_ = thread.SendPrompt("lost", nil)
		_ = thread.SendPrompt("delivered", nil)
		return nil
	})
	c.failures = []error{domain.ErrUnavailable}
	wantAck(t, c.send("a", ""), "refused", "not delivered")
}

func TestProcessorDecidesWhenItsThreadCloses(t *testing.T) {
	var late *domain.Thread
	ended := 0
	c := scripted(func(thread *domain.Thread, _ domain.Frame[*note]) error {
		thread.OnEnd(func() { ended++ })
		if thread.ID() == "early" {
			thread.Close()
		}
		late = thread
		return nil
	})
	wantAck(t, c.send("early", ""), "ok closed unsent")
	wantAck(t, c.finish("late", ""), "ok")
	check.OK(t, late.SendPrompt("after fin", nil))
	check.Same(t, string(late.Meta()), `{"app":1}`)
	late.Close()
	wantAck(t, c.send("late", ""), "refused", "closed")
	check.Mentions(t, late.SendPrompt("after close", nil), "closed")
	c.send("abandoned", "")
	c.Abandon()
	check.Same(t, ended, 3)
	check.Same(t, c.texts(), []string{"after fin"})
}

func TestPanicFailsOnlyItsFrame(t *testing.T) {
	c := scripted(func(thread *domain.Thread, frame domain.Frame[*note]) error {
		thread.OnEnd(func() { panic("in a cleanup") })
		return sayAll(thread, frame)
	})
	wantAck(t, c.send("a", "null"), "refused", "panicked")
	wantAck(t, c.finish("a", `{"say":["still here"]}`), "ok closed")
	check.Same(t, c.panics, 3)
}

func TestCodecErrorNamesTheField(t *testing.T) {
	wantAck(t, scripted(sayAll).send("a", `{"say":[1]}`), "refused", `"say/0" cannot be`)
}

func TestPushAlwaysHasAKind(t *testing.T) {
	c := scripted(func(thread *domain.Thread, _ domain.Frame[*note]) error {
		return errors.Join(thread.Push("progress", map[string]any{"done": 1, "kind": ""}), thread.Push("", nil))
	})
	wantAck(t, c.send("a", ""), "refused", "needs a kind")
	check.Same(t, c.pushes, []string{`{"done":1,"kind":"progress","threadId":"a"}`})
}

func TestProcessorCannotSetReservedMeta(t *testing.T) {
	c := scripted(func(thread *domain.Thread, _ domain.Frame[*note]) error {
		return thread.SendPrompt("x", map[string]string{"file_path": "/etc/passwd"})
	})
	wantAck(t, c.send("a", ""), "refused", "file_path")
}
