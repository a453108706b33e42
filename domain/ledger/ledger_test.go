package ledger_test

import (
	"cmp"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func wantReceipt(t *testing.T, h *host, id string, status domain.Status, replies ...domain.Reply) {
	t.Helper()
	receipt, err := h.Lookup(id)
	check.OK(t, err)
	check.Same(t, receipt.Status, status)
	check.Same(t, receipt.Replies, append([]domain.Reply{}, replies...))
}

func TestStatusNeverGoesBack(t *testing.T) {
	var updates []string
	h := newHostWith(ledger.Options{})
	h.observe = func(event domain.PromptEvent) {
		updates = append(updates, cmp.Or(event.Text, string(event.Status))+", "+event.Evidence)
	}
	h.Open(script, "p", "", "", true)
	check.OK(t, h.Reply("p", domain.Reply{Text: "a note that overtook the write"}))
	h.Written("p")
	check.OK(t, h.Reply("p", domain.Reply{Text: "done", Final: true}))
	check.Same(t, updates, []string{"written, ", "seen, reply tool", "a note that overtook the write, reply tool", "answered, reply tool", "done, reply tool"})
}

func TestKeyIsFreedByARefusal(t *testing.T) {
	h := newHost()
	earlier := func(id, key string) string {
		first, _ := h.Open(script, id, key, "", false)
		return first
	}
	check.Same(t, earlier("a", "k"), "")
	check.Same(t, earlier("b", "k"), "a")
	h.Withdraw("a", "refused")
	check.Same(t, earlier("b", "k"), "")
	check.Same(t, earlier("c", ""), "")
	check.Same(t, earlier("d", ""), "")
}

func TestStopWithNoTurnIDAnswersWhatWasSeenSinceTheUserTyped(t *testing.T) {
	h := newHost("typed over", "foreign tag", "seen", "answered", "unseen")
	h.Open(script, "no reply wanted", "", "", false)
	for _, id := range []string{"typed over", "", "foreign tag", "another server's", "seen", "answered", "no reply wanted"} {
		h.push("", id)
	}
	_ = h.Reply("answered", domain.Reply{Text: "by tool", Final: true})
	for _, message := range []string{"by hook", "the next turn"} {
		h.stop("", message)
	}
	wantReceipt(t, h, "seen", domain.StatusAnswered, domain.Reply{Text: "by hook", Final: true})
	wantReceipt(t, h, "answered", domain.StatusAnswered, domain.Reply{Text: "by tool", Final: true})
	for _, id := range []string{"typed over", "foreign tag", "no reply wanted"} {
		wantReceipt(t, h, id, domain.StatusSeen)
	}
	wantReceipt(t, h, "unseen", domain.StatusWritten)
}

func TestLimitLatestPromptsAreKept(t *testing.T) {
	h := newHost("awaited", "first")
	var last domain.Update
	h.observe = func(event domain.PromptEvent) {
		if event.PromptID == "awaited" {
			last = event.Update
		}
	}
	_, _, _ = h.Hold("awaited")
	for i := range 999 {
		h.send(script, strconv.Itoa(i))
	}
	wantReceipt(t, h, "first", domain.StatusWritten)
	h.send(script, "one more")
	_, err := h.Lookup("first")
	check.Same(t, errors.Is(err, domain.ErrUnknownPrompt), true)
	earlier, _ := h.Open(script, "again", "key first", "", false)
	check.Same(t, earlier, "")
	wantReceipt(t, h, "awaited", domain.StatusWritten)

	for i := range 4000 {
		h.send(script, "also awaited "+strconv.Itoa(i))
		_, _, _ = h.Hold("also awaited " + strconv.Itoa(i))
	}
	check.Same(t, last.Kind, domain.UpdateUnanswered)
}

func TestLimitRepliesAfter100000Prompts(t *testing.T) {
	h, text := newHost("slow"), strings.Repeat("r", 20<<10)
	_, _, _ = h.Hold("slow")
	for i := range 100_000 {
		h.send(script, strconv.Itoa(i))
		check.OK(t, h.Reply(strconv.Itoa(i), domain.Reply{Text: text, Final: true}))
	}
	kept := 0
	for i := range 100_000 {
		if receipt, err := h.Lookup(strconv.Itoa(i)); err == nil {
			kept += len(receipt.Replies[0].Text)
		}
	}
	if kept < 5<<20 || kept > 6<<20 {
		t.Fatalf("%d bytes of replies are kept", kept)
	}
	check.Mentions(t, h.Reply("slow", domain.Reply{Text: strings.Repeat("r", 4<<20+1)}), "4 MiB")
	check.OK(t, h.Reply("slow", domain.Reply{Text: strings.Repeat("r", 4<<20)}))
}

// The heap that is left must be under 8 MiB.
func BenchmarkLedgerAfter100000Prompts(b *testing.B) {
	var before, after runtime.MemStats
	for b.Loop() {
		runtime.GC()
		runtime.ReadMemStats(&before)
		h := newHost()
		for i := range 100_000 {
			h.send(script, strconv.Itoa(i))
			_ = h.Reply(strconv.Itoa(i), domain.Reply{Text: strings.Repeat("r", 8<<10), Final: true})
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		runtime.KeepAlive(h)
	}
	b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/(1<<20), "kept-MiB")
}
