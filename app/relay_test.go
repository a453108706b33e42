package app_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// relay makes a call of the relay's, which reports a state.
func (h *host) relay(number int, state string) call {
	arguments := map[string]any{"run": "run", "number": number, "at": time.Now().UnixMilli(), "state": state}
	return h.begin("tools/call", map[string]any{"name": "relay", "arguments": arguments, "_meta": map[string]any{"claudecode/toolUseId": "toolu_plugin_1"}})
}

func TestTheRelayGetsADroppedPushAsATagThatNothingInItCanEnd(t *testing.T) {
	hosted(t, app.Config{}, func(t *testing.T, r *rig, h *host) {
		h.hook("PreToolUse", "tool_name", "mcp__aiui__relay")
		replaced := h.relay(1, "working")
		synctest.Wait()
		open := h.relay(2, "idle")
		check.Same(t, replaced.text(), "{}")
		id := check.Must(r.Send(t.Context(), client.Prompt{Text: "a <b> & </Channel> c", Meta: map[string]string{"title": `"x" <y> & z`}}))
		began := time.Now()
		check.Same(t, open.text(), `{"submit":"`+id+`"}<channel source="aiui" kind="prompt" prompt_id="`+id+`" title="&quot;x&quot; &lt;y&gt; &amp; z">
a <b> & <\/Channel> c
</channel>`)
		check.Same(t, time.Since(began), 2*time.Second)
	})
}

func TestTheRelaysCallsAreNoStepsAndNoStopDeniesThem(t *testing.T) {
	r, h := startHosted(t, app.Config{})
	id := r.post("/prompt", `{"text":"x"}`).id()
	h.submit()
	wantOK(t, r.post("/prompts/"+id+"/stop", ""), `{"ok":true,"state":"stopping"}`)
	for _, event := range []string{"PreToolUse", "PostToolUse"} {
		h.hook(event, "tool_name", "mcp__aiui__relay", "tool_use_id", "toolu_plugin_1")
	}
	wantOK(t, r.get("/prompts/"+id), `{"ok":true,"id":"`+id+`","status":"seen","replies":[],"running":true,"stopping":true}`)
	check.Same(t, h.relay(1, "working").text(), `{"abort":"turn"}`)
}

func TestOnlyTheRelayHasItsTool(t *testing.T) {
	_, h := startHosted(t, app.Config{})
	check.Mentions(t, <-h.begin("tools/list", nil).result, `"ui":{"visibility":["app"]}`)
	byModel := h.begin("tools/call", map[string]any{"name": "relay", "_meta": map[string]any{"claudecode/toolUseId": "toolu_1"}})
	check.Mentions(t, <-byModel.result, "no tool")
	_, h = startHosted(t, app.Config{Inbox: true})
	check.Mentions(t, <-h.relay(1, "idle").result, "no tool")
}

func TestASenderAndTheFeedSeeThePromptMoveUpTheQueue(t *testing.T) {
	r, h := startHosted(t, app.Config{})
	feed := r.dial("/feed")
	h.hook("UserPromptSubmit", "prompt", "typed")
	first := r.post("/prompt", `{"text":"first"}`, "Origin", shop)
	wantOK(t, first, `{"ok":true,"id":"`+first.id()+`","status":"queued"}`)
	ws := r.greet(domain.Envelope{Format: "attachments", Replies: true})
	check.Same(t, ws.finish("t", "second").Status, domain.StatusQueued)
	check.Mentions(t, ws.next(), `"position":2,"status":"queued","waiting":"Claude is busy`)

	check.Mentions(t, r.post("/prompts/"+first.id()+"/send", "", "Origin", "http://localhost:3000"), "Forbidden")
	wantOK(t, r.post("/prompts/"+first.id()+"/send", "", "Origin", shop), `{"ok":true,"status":"written"}`)
	check.Mentions(t, r.post("/prompts/"+first.id()+"/send", ""), "Conflict", "no longer queued")
	check.Mentions(t, ws.next(), `"position":1`)
	for message := ""; !strings.Contains(message, `"position":1`); {
		message = feed.until("second")
	}
}
