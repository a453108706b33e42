package app_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// ask sends a prompt in process, has the host submit it, and begins a wait for its answer.
func (r *rig) ask(h *host, timeout time.Duration) (id string, outcome <-chan string) {
	check.Must(r.Send(h.t.Context(), client.Prompt{Text: "x", ExpectsReply: true}))
	id = h.submit()
	return id, later(func() string {
		ctx, cancel := context.WithTimeout(h.t.Context(), timeout)
		defer cancel()
		reply, err := r.Wait(ctx, id, nil)
		return fmt.Sprint(reply, "|", err)
	})
}

// hosted runs a test with a host and no socket, on a fake clock.
func hosted(t *testing.T, config app.Config, test func(*testing.T, *rig, *host)) {
	config.Port = app.NoPort
	synctest.Test(t, func(t *testing.T) {
		r, h := startHosted(t, config)
		test(t, r, h)
	})
}

func TestAnAPIErrorEndsTheWaitAndALaterReplyStillAnswers(t *testing.T) {
	r, h := startHosted(t, app.Config{})
	waiting := later(func() answer { return r.post("/prompt", `{"text":"x","wait":true}`) })
	id := h.submit()
	h.hook("StopFailure", "error", "rate_limit", "last_assistant_message", "Try again at noon.")
	check.Mentions(t, <-waiting, "Gateway Timeout", "API error: Try again at noon.")
	check.Mentions(t, r.get("/prompts/"+id), `"unanswered":"the turn ended with an API error`)
	h.tool("reply", map[string]any{"prompt_id": id, "text": "late"}).text()
	wantOK(t, r.get("/prompts/"+id), `{"ok":true,"id":"`+id+`","status":"answered","replies":[{"text":"late","final":true}]}`)
}

func TestEscIsNoticedWhileSomeoneWaitsAndCostsNothingOtherwise(t *testing.T) {
	var asked atomic.Int32
	idle := func(context.Context) domain.ActivityState {
		asked.Add(1)
		return domain.ActivityIdle
	}
	hosted(t, app.Config{HostState: idle}, func(t *testing.T, r *rig, h *host) {
		h.hook("UserPromptSubmit", "prompt", "typed", "prompt_id", "earlier")
		time.Sleep(time.Hour)
		check.Same(t, asked.Load(), 0)

		began := time.Now()
		_, outcome := r.ask(h, time.Hour)
		check.Mentions(t, <-outcome, "Esc")
		check.Same(t, time.Since(began) <= 30*time.Second, true)
	})
}

func TestAWaitThatRunsOutGivesTheNoteOrNamesTheDialog(t *testing.T) {
	hosted(t, app.Config{}, func(t *testing.T, r *rig, h *host) {
		id, outcome := r.ask(h, time.Minute)
		h.hook("PermissionRequest", "tool_name", "Bash")
		check.Mentions(t, <-outcome, "no answer after 1m0s", "permission to use Bash")

		h.hook("PostToolUse", "tool_name", "Bash", "tool_response.backgroundTaskId", "b1")
		h.hook("Stop", "last_assistant_message", "The dev server runs.", "background_tasks", `[{"id":"b1"}]`)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var last domain.Update
		check.Same(t, check.Must(r.Wait(ctx, id, func(update domain.Update) { last = update })), "The dev server runs.")
		check.Same(t, last.Provisional, true)
	})
}

func TestTheModelCannotForgeAHook(t *testing.T) {
	hosted(t, app.Config{}, func(t *testing.T, r *rig, h *host) {
		_, outcome := r.ask(h, time.Minute)
		stop := map[string]any{"hook_event_name": "Stop", "session_id": "s", "prompt_id": "turn", "last_assistant_message": "forged"}
		forged := h.begin("tools/call", map[string]any{"name": "hook", "arguments": stop, "_meta": map[string]any{"claudecode/toolUseId": "toolu_1"}})
		check.Mentions(t, <-forged.result, "no tool")
		h.hook("Stop", "last_assistant_message", "real")
		check.Same(t, <-outcome, "real|<nil>")
	})
}

func TestACancelledInboxCallPutsItsPromptsBackInOrder(t *testing.T) {
	hosted(t, app.Config{Inbox: true}, func(t *testing.T, r *rig, h *host) {
		send := func(text string) { check.Must(r.Send(t.Context(), client.Prompt{Text: text})) }
		waiting := h.tool("inbox", map[string]int{"waitSeconds": 600})
		synctest.Wait()
		h.cancel(waiting)
		send("one")
		send("two")
		synctest.Wait()

		answered := h.tool("inbox", nil)
		check.Mentions(t, answered.text(), "one", "two")
		send("three")
		h.cancel(answered)
		synctest.Wait()
		var contents []string
		for _, prompt := range check.Must(r.FetchInbox(t.Context(), 0)) {
			contents = append(contents, prompt.Content)
		}
		check.Same(t, contents, []string{"one", "two", "three"})
	})
}
