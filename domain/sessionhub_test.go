package domain_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func joinHub(hub *domain.SessionHub, id, hello string) *mailbox {
	box := &mailbox{}
	hub.Join(id, box.send)
	_ = hub.Receive(id, []byte(hello))
	return box
}

func set(hub *domain.SessionHub, slot, value string) error {
	return hub.Receive("a", fmt.Appendf(nil, `{"type":"set","slot":%q,"value":%s}`, slot, value))
}

func TestBusTranscript(t *testing.T) {
	const value = `{"9":9007199254740993, "1":1.50,"1":"<&>\ud83d"}`
	hub := domain.NewSessionHub()
	a := joinHub(hub, "a", `{"type":"hello","role":"app","label":7}`)
	check.Same(t, a.take(), `{"v":1,"type":"snapshot","clientId":"a","state":{},"peers":[{"clientId":"a","role":"app"}]}`)
	silent := joinHub(hub, "silent", `{"type":"from the future"}`)
	_ = set(hub, "s", value)
	_ = set(hub, "armed", "true")

	b := joinHub(hub, "b", `{"v":1,"type":"hello","role":"app","tab":{"id":1}}`)
	const peers = `[{"clientId":"a","role":"app"},{"clientId":"b","role":"app","tab":{"id":1}}]`
	check.Same(t, b.take(), `{"v":1,"type":"snapshot","clientId":"b","state":{"s":`+value+`,"armed":true},"peers":`+peers+`}`)
	check.Same(t, a.take(), `{"v":1,"type":"peers","peers":`+peers+`}`)
	check.Same(t, hub.Armed(), true)
	check.Same(t, hub.Summary(), domain.SessionSummary{Clients: 2, Slots: 2, Roles: []string{"app"}})

	_ = set(hub, "armed", `"true"`)
	_ = hub.Receive("a", []byte(`{"type":"set","slot":"armed","value":true,"ifAbsent":true}`))
	_ = hub.Receive("a", []byte(`{"type":"publish","topic":"t"}`))
	hub.Leave("a")
	check.Same(t, b.take(), `{"v":1,"type":"set","slot":"armed","value":"true","from":"a"}
{"v":1,"type":"publish","topic":"t","from":"a"}
{"v":1,"type":"peers","peers":[{"clientId":"b","role":"app","tab":{"id":1}}]}`)
	check.Same(t, a.take(), "")
	check.Same(t, silent.take(), "")
	check.Same(t, hub.Armed(), false)
	check.Same(t, hub.Summary().Slots, 2)
}

func TestBusRefusesWhatItCannotRelay(t *testing.T) {
	hub := domain.NewSessionHub()
	a, b := joinHub(hub, "a", `{"type":"hello"}`), joinHub(hub, "b", `{"type":"hello"}`)
	b.take()
	for _, bad := range []string{``, `{oops`, `[]`, `{}`, `{"v":2,"type":"set","slot":"s"}`, `{"type":"set","slot":1}`, `{"type":"publish"}`, "{\"type\":\"set\",\"slot\":\"s\",\"value\":\"\xff\"}"} {
		a.take()
		if hub.Receive("a", []byte(bad)) == nil || !strings.HasPrefix(a.take(), `{"v":1,"type":"error","error":"`) {
			t.Errorf("%q was not refused", bad)
		}
	}
	check.Same(t, b.take(), "")
	check.Same(t, hub.Summary().Slots, 0)
}

func TestLimitSlots(t *testing.T) {
	hub := domain.NewSessionHub()
	a := joinHub(hub, "a", `{"type":"hello"}`)
	for i := range 4096 {
		check.OK(t, set(hub, fmt.Sprintf("%04d", i), "0"))
	}
	check.Mentions(t, set(hub, "one more", "0"), "4,096")
	check.Mentions(t, a.take(), `"slot":"one more"`)
	room := 16<<20 - 4096*len("00000") + len("0") - len(`""`)
	check.Mentions(t, set(hub, "0000", `"`+strings.Repeat("x", room+1)+`"`), "16 MiB")
	check.OK(t, set(hub, "0000", `"`+strings.Repeat("x", room)+`"`))
}

func TestLimitNesting(t *testing.T) {
	hub := domain.NewSessionHub()
	joinHub(hub, "a", `{"type":"hello"}`)
	nested := func(depth int) string { return strings.Repeat("[", depth) + `"[\"["` + strings.Repeat("]", depth) }
	check.OK(t, set(hub, "s", nested(256)))
	check.Mentions(t, set(hub, "s", nested(257)), "256 levels")
	check.Mentions(t, set(hub, "s", nested(20_000)), "256 levels")
}

func TestPropertyEchoingViewsEndWithTheHubsState(t *testing.T) {
	stateOf := func(box *mailbox) map[string]int {
		state := map[string]int{}
		for _, message := range box.messages {
			var m struct {
				Type, Slot string
				Value      int
				State      map[string]int
			}
			_ = json.Unmarshal([]byte(message), &m)
			maps.Copy(state, m.State)
			if m.Type == "set" {
				state[m.Slot] = m.Value
			}
		}
		return state
	}
	rapid.Check(t, func(t *rapid.T) {
		const hello = `{"type":"hello","echo":true}`
		hub, views, want := domain.NewSessionHub(), map[string]*mailbox{}, map[string]int{}
		for step := range rapid.IntRange(1, 80).Draw(t, "steps") {
			id := rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "view")
			switch action := rapid.IntRange(0, 5).Draw(t, "action"); {
			case views[id] == nil:
				views[id] = joinHub(hub, id, hello)
			case action == 0:
				hub.Leave(id)
				delete(views, id)
			case action == 1:
				_ = hub.Receive(id, []byte(hello))
			default:
				slot := rapid.SampledFrom([]string{"x", "y", "z"}).Draw(t, "slot")
				_ = hub.Receive(id, fmt.Appendf(nil, `{"type":"set","slot":%q,"value":%d}`, slot, step))
				want[slot] = step
			}
		}
		views["late"] = joinHub(hub, "late", hello)
		for _, view := range views {
			check.Same(t, stateOf(view), want)
		}
	})
}

func wantRelayable(t *testing.T, boxes ...*mailbox) {
	t.Helper()
	for _, box := range boxes {
		for _, message := range box.messages {
			if !utf8.ValidString(message) || !json.Valid([]byte(message)) {
				t.Fatalf("a page was sent %q", message)
			}
		}
	}
}

func FuzzSessionHub(f *testing.F) {
	f.Add([]byte(`{"type":"set","slot":"\ud83d","value":{"a":[1e999]}}`), []byte(`{"type":"hello","role":"é","tab":{},"echo":true}`))
	f.Add([]byte(`{"v":1,"type":"publish","topic":"t","payload":null}`), []byte(`{"topic":"t","role":"","clientId":"b"}`))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		hub := domain.NewSessionHub()
		a, b := joinHub(hub, "a", `{"type":"hello"}`), joinHub(hub, "b", `{"type":"hello"}`)
		_, _ = hub.Receive("a", first), hub.Receive("a", second)
		_, _ = hub.Publish(second)
		hub.Refuse("a", first, domain.ErrLimit)
		wantRelayable(t, a, b, joinHub(hub, "c", `{"type":"hello"}`))
	})
}

// The allocations must not grow with the number of views.
func BenchmarkBroadcast(b *testing.B) {
	for _, views := range []int{1, 16, 256} {
		b.Run(fmt.Sprint("views=", views), func(b *testing.B) {
			hub := domain.NewSessionHub()
			for i := range views + 1 {
				hub.Join(fmt.Sprint(i), func([]byte) {})
				_ = hub.Receive(fmt.Sprint(i), []byte(`{"type":"hello"}`))
			}
			message := fmt.Appendf(nil, `{"v":1,"type":"publish","topic":"t","payload":{"text":%q}}`, strings.Repeat("z", 100))
			b.ReportAllocs()
			for b.Loop() {
				_ = hub.Receive("0", message)
			}
		})
	}
}
