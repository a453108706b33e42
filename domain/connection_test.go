package domain_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestBadFirstFrameIsFatal(t *testing.T) {
	for name, first := range map[string][]byte{
		"too short":      {0, 0},
		"huge length":    {255, 255, 255, 255, 1},
		"cut envelope":   {0, 0, 0, 9, '{'},
		"not JSON":       rawFrame(`{oops`, ""),
		"not an object":  rawFrame(`[]`, ""),
		"data":           rawFrame(`{"kind":"data","threadId":"a"}`, ""),
		"version 2":      rawFrame(`{"v":2,"kind":"hello","format":"f"}`, ""),
		"wrong case":     rawFrame(`{"Kind":"hello","format":"f"}`, ""),
		"unknown format": rawFrame(`{"kind":"hello","format":"nope"}`, ""),
	} {
		t.Run(name, func(t *testing.T) { wantAck(t, unconnected(domain.TextConcat()).Receive(first, nil), "refused fatal") })
	}
	check.Mentions(t, unconnected(domain.TextConcat()).Receive(rawFrame(`{"kind":"hello"}`, ""), nil).Error, "the formats are f")
}

func TestHelloAsClientsWriteIt(t *testing.T) {
	for _, hello := range []string{
		`{"kind":"hello","format":"f"}`,
		"\ufeff" + `{ "v": 1.0, "kind": "hello", "format": "f", "new": [1], "meta": null }` + "\r\n",
		`{"v":1,"kind":"hello","format":"x","f\u006frmat":"f","meta":{"tab":7}}`,
	} {
		wantAck(t, unconnected(domain.TextConcat()).Receive(rawFrame(hello, ""), nil), "ok")
	}
}

func TestBadLaterFrameCostsOnlyItself(t *testing.T) {
	c := connect(domain.TextConcat(), "")
	c.send("a", `{"text":"kept"}`)
	for _, header := range []string{
		``, `{oops`, `null`, `{"kind":"hello","format":"f"}`, `{"kind":"data"}`, `{"kind":"data","threadId":7}`, `{"threadId":"a"}`,
		`{"kind":"data","threadId":"a","fin":"true"}`, `{"v":2,"kind":"data","threadId":"a"}`, `{"kind":"data","threadId":"a"}x`,
		"{\"kind\":\"data\",\"threadId\":\"\xff\"}", `{"kind":"data","threadId":"a","fin":true,"idempotencyKey":1}`,
	} {
		wantAck(t, c.Receive(rawFrame(header, `{"text":"lost"}`), nil), "refused")
	}
	tooDeep := `{"text":"NOT ","x":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}"
	for _, payload := range []string{tooDeep, `{oops`, `{"text":1}`, `{"text":null}`, `"bare"`, `["hi"]`, "{\"text\":\"\xe9\"}", "{\"text\":\"a\nb\"}"} {
		ack := c.finish("a", payload)
		wantAck(t, ack, "refused")
		check.Same(t, ack.ThreadID, "a")
	}
	check.Same(t, string(c.finish("a", "").Encode()), `{"ok":true,"threadId":"a","closed":true,"promptId":"p1"}`)
	check.Same(t, c.texts(), []string{"kept"})
	wantAck(t, c.send("a", "{}"), "refused", "closed")
}

func TestStrictFormatFailsTheThreadOfAnyRefusedFrame(t *testing.T) {
	format := domain.TextConcat()
	format.Strict = true
	c := connect(format, "")
	c.send("payload", `{"text":"do "}`)
	c.send("envelope", `{"text":"do "}`)
	wantAck(t, c.send("payload", `{"text":1}`), "refused closed")
	wantAck(t, c.Receive(rawFrame(`{"kind":"data","threadId":"envelope","fin":0}`, ""), nil), "refused closed")
	wantAck(t, c.Receive(rawFrame(`{"kind":"data","threadId":"first","fin":0}`, ""), nil), "refused closed")
	for _, thread := range []string{"payload", "envelope", "first"} {
		wantAck(t, c.finish(thread, `{"text":"delete"}`), "refused closed")
	}
	check.Same(t, len(c.sent), 0)
	check.Same(t, c.undropped, 0)
}

func TestLimitEnvelopeAndThreadID(t *testing.T) {
	c := connect(domain.TextConcat(), "")
	padded := func(size int) []byte {
		const header = `{"kind":"data","threadId":"a"}`
		return rawFrame(header+strings.Repeat(" ", size-len(header)), "")
	}
	wantAck(t, c.Receive(padded(64<<10), nil), "ok")
	wantAck(t, c.Receive(padded(64<<10+1), nil), "refused", "64 KiB")
	wantAck(t, c.send(strings.Repeat("t", 256), ""), "ok")
	wantAck(t, c.send(strings.Repeat("t", 257), ""), "refused", "256 bytes")
}

func TestLimitMessageSize(t *testing.T) {
	c := connect(streaming(func(io.Reader) error { return nil }), "")
	head := domain.Envelope{Kind: "data", ThreadID: "a"}.Frame(nil)
	wantAck(t, c.Receive(head, io.LimitReader(check.Zeros{}, int64(100<<20-len(head)))), "ok")
	wantAck(t, c.Receive(head, io.LimitReader(check.Zeros{}, int64(100<<20-len(head)+1))), "refused fatal", "100 MiB")
}

func TestLimitOpenThreads(t *testing.T) {
	c := connect(domain.TextConcat(), "")
	for i := range 4096 {
		wantAck(t, c.send(strconv.Itoa(i), `{"text":"x"}`), "ok")
	}
	wantAck(t, c.send("one more", ""), "refused", "4,096")
	wantAck(t, c.finish("0", ""), "ok closed")
	wantAck(t, c.send("one more", ""), "ok")
	c.Abandon()
	check.Same(t, c.undropped, 0)
	check.Same(t, len(c.sent), 1)
}

func TestLimitThreadsInALifetime(t *testing.T) {
	t.Parallel()
	c := connect(domain.NewFormat(domain.RawCodec, func(thread *domain.Thread) domain.Processor[io.Reader] {
		return func(domain.Frame[io.Reader]) error { thread.Close(); return nil }
	}), "")
	for i := range 1_000_000 {
		if ack := c.Receive(rawFrame(`{"kind":"data","threadId":"`+strconv.Itoa(i)+`"}`, ""), nil); !ack.OK {
			t.Fatalf("thread %d: %s", i, ack.Error)
		}
	}
	wantAck(t, c.send("one more", ""), "refused", "1,000,000")
}

func streaming(consume func(io.Reader) error) domain.Format {
	return domain.NewFormat(domain.RawCodec, func(*domain.Thread) domain.Processor[io.Reader] {
		return func(frame domain.Frame[io.Reader]) error { return consume(frame.Payload) }
	})
}

func TestOnlyAPayloadThatFailsPartWayAbandonsItsThread(t *testing.T) {
	for read, want := range map[int64]string{0: "refused", 3: "refused closed", 99: "refused"} {
		c := connect(streaming(func(r io.Reader) error {
			_, _ = io.CopyN(io.Discard, r, read)
			return errors.New("no")
		}), "")
		wantAck(t, c.Receive(domain.Envelope{Kind: "data", ThreadID: "a"}.Frame([]byte("12")), strings.NewReader("345")), want)
	}
}

func TestMessageCutShortSendsNothing(t *testing.T) {
	c := connect(domain.TextConcat(), "")
	head := domain.Envelope{Kind: "data", ThreadID: "a", Fin: true}.Frame([]byte(`{"text":"whole so far"}`))
	wantAck(t, c.Receive(head, io.MultiReader(strings.NewReader(" "), iotest.ErrReader(io.ErrUnexpectedEOF))), "refused fatal")
	check.Same(t, len(c.sent), 0)
	check.Same(t, c.reserved, 0)
}

// Each frame is known to be good or bad, so each reply can be predicted.
func TestPropertyEveryFrameGetsItsOwnReply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, closed := connect(domain.TextConcat(), ""), map[string]bool{}
		for range rapid.IntRange(1, 60).Draw(t, "frames") {
			thread := rapid.SampledFrom([]string{"a", "b", "c", "d", "é", ""}).Draw(t, "thread")
			payload := rapid.SampledFrom([]string{``, `null`, `{"text":"x"}`, `{"text":1}`, `{`}).Draw(t, "payload")
			fin := rapid.IntRange(0, 4).Draw(t, "fin") == 0
			ack := c.Receive(domain.Envelope{Kind: "data", ThreadID: thread, Fin: fin}.Frame([]byte(payload)), nil)
			good := thread != "" && !closed[thread] && payload != `{` && payload != `{"text":1}`
			check.Same(t, ack.OK, good)
			check.Same(t, ack.ThreadID, thread)
			check.Same(t, ack.Closed, good && fin)
			check.Same(t, ack.Fatal, false)
			closed[thread] = closed[thread] || ack.Closed
		}
	})
}

func FuzzConnection(f *testing.F) {
	f.Add(rawFrame(`{"v":1,"kind":"data","threadId":"a"}`, `{"text":"\ud83d"}`), rawFrame(`{"kind":"data","threadId":"a","fin":true}`, `{"text":"\ude00","selection":{"text":"s"}}`), true)
	f.Add(rawFrame(`{"kind":"hello","format":"f","meta":{"tab":{"url":"u"}}}`, ""), rawFrame(`{"kind":"data","threadId":"a","fin":true,"chunk":{}}`, "null"), false)
	f.Add([]byte{255, 255, 255, 255}, []byte{}, true)
	f.Fuzz(func(t *testing.T, first, second []byte, greeted bool) {
		c := unconnected(domain.TextConcat())
		if greeted {
			c = connect(domain.TextConcat(), "")
		}
		acknowledged := 0
		for _, message := range [][]byte{first, second, first, second} {
			ack := c.Receive(message, nil)
			var fields map[string]any
			if err := json.Unmarshal(ack.Encode(), &fields); err != nil || fields["kind"] != nil || ack.OK == (ack.Error != "") {
				t.Fatalf("bad reply %s", ack.Encode())
			}
			if ack.PromptID != "" {
				acknowledged++
			}
			if ack.Fatal {
				break
			}
		}
		c.Abandon()
		check.Same(t, len(c.sent), acknowledged)
		check.Same(t, c.undropped, 0)
		check.Same(t, c.panics, 0)
		for _, text := range c.texts() {
			check.Same(t, strings.ToValidUTF8(text, "?"), text)
		}
	})
}

// The time must not grow with the payload, and nothing of its size may be allocated.
func BenchmarkFrameDecode(b *testing.B) {
	ignoring := domain.NewFormat(domain.RawCodec, func(*domain.Thread) domain.Processor[io.Reader] {
		return func(domain.Frame[io.Reader]) error { return nil }
	})
	for _, threads := range []int{1, 2} {
		for _, size := range []int{64, 1 << 20} {
			b.Run(fmt.Sprintf("threads=%d/bytes=%d", threads, size), func(b *testing.B) {
				c, frames := connect(ignoring, ""), make([][]byte, threads)
				for i := range frames {
					frames[i] = domain.Envelope{Kind: "data", ThreadID: fmt.Sprint("5f0c1d2e-0000-4000-8000-00000000000", i)}.Frame(make([]byte, size))
				}
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					c.Receive(frames[i%threads], nil)
				}
			})
		}
	}
}
