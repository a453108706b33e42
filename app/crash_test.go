package app_test

import (
	"testing"
	"testing/synctest"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// crashingHistory tells what a later server would find, if the one that writes it were killed.
type crashingHistory struct {
	fake.History
	// whenKeyWritten is the status that a prompt would have had, when its key was stored as written.
	whenKeyWritten domain.Status
}

func (h *crashingHistory) statusAfterCrash(id string) domain.Status {
	entry, _ := h.Find(id)
	return entry.AfterRunEnded().Status
}

func (h *crashingHistory) SaveIdempotencyKey(digest string, use domain.IdempotencyKeyUse) error {
	if use.Status == domain.StatusWritten {
		h.whenKeyWritten = h.statusAfterCrash(use.PromptID)
	}
	return h.History.SaveIdempotencyKey(digest, use)
}

// The clock is fake, so the history's own timer cannot store anything between a step and its check.
func TestACrashCallsAPromptNotSentExactlyWhileItIsQueued(t *testing.T) {
	for _, c := range []struct {
		way domain.Way
		// begin leaves the session busy. take returns as soon as the host has the next prompt.
		begin, take func(*rig, *host)
		want        domain.Status
	}{
		{domain.WayChannel, func(r *rig, h *host) {
			check.Must(r.Send(h.t.Context(), client.Prompt{Text: "first"}))
			h.submit()
		}, func(_ *rig, h *host) {
			h.beginHook("Stop")
			<-h.pushes
		}, domain.StatusPending},
		{domain.WayRelay, func(r *rig, h *host) {
			h.hook("PreToolUse", "tool_name", "mcp__aiui__relay")
			dropped := h.relay(1, "idle")
			synctest.Wait()
			id := check.Must(r.Send(h.t.Context(), client.Prompt{Text: "first"}))
			dropped.text()
			h.hook("UserPromptSubmit", "prompt", `<channel source="aiui" prompt_id="`+id+`">…</channel>`)
		}, func(_ *rig, h *host) {
			h.hook("Stop")
			h.relay(2, "idle").text()
		}, domain.StatusWritten},
		{domain.WayInbox, func(*rig, *host) {}, func(_ *rig, h *host) { h.tool("inbox", nil).text() }, domain.StatusSeen},
	} {
		t.Run(string(c.way), func(t *testing.T) {
			history := &crashingHistory{}
			hosted(t, app.Config{History: history, Inbox: c.way == domain.WayInbox}, func(t *testing.T, r *rig, h *host) {
				c.begin(r, h)
				id := check.Must(r.Send(t.Context(), client.Prompt{Text: "Deploy.", IdempotencyKey: "k"}))
				check.Same(t, history.statusAfterCrash(id), domain.StatusNotSent)
				c.take(r, h)
				check.Same(t, history.statusAfterCrash(id), c.want)
				synctest.Wait()
				check.Same(t, history.whenKeyWritten, c.want)
			})
		})
	}
}

// stalledHistory takes no write until it is released.
type stalledHistory struct {
	fake.History
	release chan struct{}
}

func (h *stalledHistory) Append(events []domain.PromptEvent) error {
	<-h.release
	return h.History.Append(events)
}

func TestAHistoryThatHasStalledDoesNotHoldTheQueueForGood(t *testing.T) {
	history := &stalledHistory{release: make(chan struct{})}
	defer close(history.release)
	r, h := startHosted(t, app.Config{History: history, Inbox: true})
	check.Must(r.Send(t.Context(), client.Prompt{Text: "Deploy."}))
	check.Mentions(t, h.tool("inbox", nil).text(), "Deploy.")
}
