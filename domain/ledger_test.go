package domain_test

import (
	"cmp"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func newLedger(ids ...string) *domain.Ledger {
	ledger := domain.NewLedger(func(string, domain.Status, string) {})
	for _, id := range ids {
		write(ledger, id)
	}
	return ledger
}

func write(ledger *domain.Ledger, id string) {
	ledger.Open(id, "key "+id, true)
	ledger.Advance(id, domain.StatusWritten, "")
}

func wantReceipt(t *testing.T, ledger *domain.Ledger, id string, status domain.Status, replies ...domain.Reply) {
	t.Helper()
	receipt, err := ledger.Lookup(id)
	check.OK(t, err)
	check.Same(t, receipt.Status, status)
	check.Same(t, receipt.Replies, append([]domain.Reply{}, replies...))
}

func TestStatusNeverGoesBack(t *testing.T) {
	var changes, updates []string
	ledger := domain.NewLedger(func(_ string, status domain.Status, evidence string) {
		changes = append(changes, string(status)+" by "+evidence)
	})
	ledger.Open("p", "", true)
	_, _ = ledger.Watch("p", func(u domain.Update) { updates = append(updates, cmp.Or(u.Text, string(u.Status))) })
	check.OK(t, ledger.Reply("p", domain.Reply{Text: "a note that overtook the write"}))
	ledger.Advance("p", domain.StatusWritten, "")
	check.OK(t, ledger.Reply("p", domain.Reply{Text: "done", Final: true}))
	check.Same(t, updates, []string{"written", "seen", "a note that overtook the write", "answered", "done"})
	check.Same(t, changes, []string{"seen by reply tool", "answered by reply tool"})
}

func TestKeyIsFreedByARefusal(t *testing.T) {
	ledger := newLedger()
	check.Same(t, ledger.Open("a", "k", false), "")
	check.Same(t, ledger.Open("b", "k", false), "a")
	ledger.Withdraw("a")
	check.Same(t, ledger.Open("b", "k", false), "")
	check.Same(t, ledger.Open("c", "", false), "")
	check.Same(t, ledger.Open("d", "", false), "")
}

func TestStopWithNoTurnIDAnswersWhatWasSeenSinceTheUserTyped(t *testing.T) {
	ledger := newLedger("typed over", "foreign tag", "seen", "answered", "elsewhere", "unseen")
	ledger.Open("no reply wanted", "", false)
	for _, id := range []string{"typed over", "", "foreign tag", "another server's", "seen", "answered", "no reply wanted"} {
		ledger.Hook(domain.HookEvent{SessionID: "s", PromptID: id})
	}
	ledger.Hook(domain.HookEvent{SessionID: "other", PromptID: "elsewhere"})
	_ = ledger.Reply("answered", domain.Reply{Text: "by tool", Final: true})
	for _, message := range []string{"by hook", "the next turn"} {
		ledger.Hook(domain.HookEvent{SessionID: "s", Stopped: true, Message: message})
	}
	wantReceipt(t, ledger, "seen", domain.StatusAnswered, domain.Reply{Text: "by hook", Final: true})
	wantReceipt(t, ledger, "answered", domain.StatusAnswered, domain.Reply{Text: "by tool", Final: true})
	for _, id := range []string{"typed over", "foreign tag", "no reply wanted", "elsewhere"} {
		wantReceipt(t, ledger, id, domain.StatusSeen)
	}
	wantReceipt(t, ledger, "unseen", domain.StatusWritten)
}

func TestLimitLatestPromptsAreKept(t *testing.T) {
	ledger := newLedger("awaited", "first")
	var last domain.Update
	_, _ = ledger.Watch("awaited", func(update domain.Update) { last = update })
	for i := range 999 {
		write(ledger, strconv.Itoa(i))
	}
	wantReceipt(t, ledger, "first", domain.StatusWritten)
	write(ledger, "one more")
	_, err := ledger.Lookup("first")
	check.Same(t, errors.Is(err, domain.ErrUnknownPrompt), true)
	check.Same(t, ledger.Open("again", "key first", false), "")
	wantReceipt(t, ledger, "awaited", domain.StatusWritten)

	for i := range 4000 {
		write(ledger, "also awaited "+strconv.Itoa(i))
		_, _ = ledger.Watch("also awaited "+strconv.Itoa(i), func(domain.Update) {})
	}
	check.Same(t, last.Kind, domain.UpdateUnanswered)
}

func TestLimitRepliesAfter100000Prompts(t *testing.T) {
	ledger, text := newLedger("slow"), strings.Repeat("r", 20<<10)
	_, _ = ledger.Watch("slow", func(domain.Update) {})
	for i := range 100_000 {
		write(ledger, strconv.Itoa(i))
		check.OK(t, ledger.Reply(strconv.Itoa(i), domain.Reply{Text: text, Final: true}))
	}
	kept := 0
	for i := range 100_000 {
		if receipt, err := ledger.Lookup(strconv.Itoa(i)); err == nil {
			kept += len(receipt.Replies[0].Text)
		}
	}
	if kept < 5<<20 || kept > 6<<20 {
		t.Fatalf("%d bytes of replies are kept", kept)
	}
	check.Mentions(t, ledger.Reply("slow", domain.Reply{Text: strings.Repeat("r", 4<<20+1)}), "4 MiB")
	check.OK(t, ledger.Reply("slow", domain.Reply{Text: strings.Repeat("r", 4<<20)}))
}

// The heap that is left must be under 8 MiB.
func BenchmarkLedgerAfter100000Prompts(b *testing.B) {
	var before, after runtime.MemStats
	for b.Loop() {
		runtime.GC()
		runtime.ReadMemStats(&before)
		ledger := newLedger()
		for i := range 100_000 {
			write(ledger, strconv.Itoa(i))
			_ = ledger.Reply(strconv.Itoa(i), domain.Reply{Text: strings.Repeat("r", 8<<10), Final: true})
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		runtime.KeepAlive(ledger)
	}
	b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/(1<<20), "kept-MiB")
}
