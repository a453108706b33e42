package app_test

import (
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const tea = `[{"question":"Green or black?","options":[{"label":"Green"},{"label":"Black"}]}]`

// askTea begins a question, and returns its dialog's hook once the follower has heard of it.
func askTea(h *host, follower peer) call {
	h.hook("PreToolUse", "tool_name", domain.QuestionTool, "tool_use_id", "tea")
	dialog := h.beginHook("PermissionRequest", "tool_name", domain.QuestionTool, "tool_input", `{"questions":`+tea+`}`)
	check.Mentions(follower.t, follower.until(`"kind":"questions"`), `"questions":`+tea)
	return dialog
}

func TestASenderAnswersClaudesQuestionUnlessTheTerminalIsFirst(t *testing.T) {
	for _, config := range []app.Config{{}, {Approvals: true, Keys: keys}} {
		r, h := startHosted(t, config)
		follower := r.greet(domain.Envelope{Format: "attachments", Replies: true, Work: true})
		follower.pipeline("t", "Add a tea.")
		id := h.submit()
		answer := func(body string, headers ...string) answer { return r.post("/prompts/"+id+"/answer", body, headers...) }
		const green = `{"answers":{"Green or black?":"Green"}}`
		check.Mentions(t, answer(green), "Conflict", "no question is open")

		dialog := askTea(h, follower)
		check.Mentions(t, r.get("/prompts").body+r.get("/prompts/"+id).body, `"questions":`+tea)
		check.Same(t, strings.Contains(r.get("/prompts/"+id, "Origin", blog).body+r.get("/prompts/"+id+"/updates?work=true&timeoutMs=1", "Origin", blog).body, "Green"), false)
		check.Mentions(t, answer(green, "Origin", blog), "Forbidden")
		check.Mentions(t, answer(`{"answers":{}}`), "Bad Request", "none for")
		wantOK(t, answer(green), `{"ok":true}`)
		check.Mentions(t, dialog.text(), `"behavior":"allow"`, `"answers":{"Green or black?":"Green"}`)
		check.Same(t, strings.Contains(follower.until(`"kind":"questions"`), "Green"), false)
		end := []string{"tool_name", domain.QuestionTool, "tool_use_id", "tea", "tool_input", `{"questions":` + tea + `}`, "tool_response.answers"}
		h.hook("PostToolUse", append(end, `{"Green or black?":"Green"}`)...)

		dialog = askTea(h, follower)
		h.hook("PostToolUse", append(end, `{"Green or black?":"Black"}`)...)
		check.Same(t, dialog.text(), "")
		check.Mentions(t, answer(green), "Conflict")
		check.Mentions(t, r.get("/prompts/"+id), `"answers":[{"question":"Green or black?","answer":"Green"},{"question":"Green or black?","answer":"Black"}]`)
	}
}

func TestNoOtherDialogAndNoQuestionOfTheUsersOwnGoesToASender(t *testing.T) {
	d := startDesk(t)
	d.post("/prompt", `{"text":"x"}`)
	id := d.submit()
	d.ask("Bash", `{"questions":`+tea+`}`)
	d.hook("UserPromptSubmit", "prompt", "typed")
	d.ask(domain.QuestionTool, `{"questions":`+tea+`}`)
	check.Same(t, strings.Contains(d.get("/prompts/"+id).body, "Green"), false)
	check.Mentions(t, d.post("/prompts/"+id+"/answer", `{"answers":{"Green or black?":"Green"}}`), "Conflict")
}
