package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// desk is a server with approvals, its host, and a reader of its feed.
type desk struct {
	*rig
	*host
	feed    peer
	project *fake.Project
}

func startDesk(t *testing.T) desk {
	project := &fake.Project{}
	r, h := startHosted(t, app.Config{Approvals: true, Keys: keys, Project: project})
	d := desk{r, h, peer{fake.Dial(r, "/feed"), t}, project}
	d.feed.until("hello")
	return d
}

func (p peer) until(part string) string {
	for {
		message := check.Must(p.Receive(p.t.Context()))
		if strings.Contains(string(message), part) {
			return string(message)
		}
	}
}

type approval struct {
	ID, Tool string
	Input    json.RawMessage
}

func (d desk) pending() []approval {
	var listed struct{ Approvals []approval }
	check.OK(d.rig.t, json.Unmarshal([]byte(d.get("/approvals", holding(keys.Approve)...).body), &listed))
	return listed.Approvals
}

// ask opens a dialog, and returns the hook's call and the request's id. The desk lists a request before the activity shows it, so ask waits for both.
func (d desk) ask(tool, input string, fields ...string) (hook call, id string) {
	before := len(d.pending())
	hook = d.beginHook("PermissionRequest", append([]string{"tool_name", tool, "tool_input", input}, fields...)...)
	for {
		if pending := d.pending(); len(pending) > before && strings.Contains(d.get("/health").body, `"state":"waiting"`) {
			return hook, pending[before].ID
		}
	}
}

func (d desk) decide(id, verdict string) answer {
	return d.post("/approvals/"+id, verdict, holding(keys.Approve)...)
}

func (d desk) decision(hook call) (decision map[string]any) {
	var output struct {
		HookSpecificOutput struct {
			HookEventName string
			Decision      map[string]any
		}
	}
	check.OK(d.rig.t, json.Unmarshal([]byte(hook.text()), &output))
	check.Same(d.rig.t, output.HookSpecificOutput.HookEventName, "PermissionRequest")
	return output.HookSpecificOutput.Decision
}

func TestAVerdictReachesItsOwnHookOnce(t *testing.T) {
	d := startDesk(t)
	const input = `{"command":"rm -r <build>\u202e","limit":12345678901234567890}`
	first, firstID := d.ask("Bash", input)
	second, secondID := d.ask("Write", `{"file_path":"a"}`)
	check.Mentions(t, d.get("/approvals", holding(keys.Approve)...), `"tool":"Bash","input":{"command":"rm -r <build>`, "12345678901234567890")
	d.feed.until(`"state":"waiting","tool":"Bash"`)

	wantOK(t, d.decide(secondID, `{"behavior":"deny","message":"not today"}`), `{"ok":true}`)
	check.Same(t, d.decision(second), map[string]any{"behavior": "deny", "message": "not today"})
	wantOK(t, d.decide(firstID, `{"behavior":"allow"}`), `{"ok":true}`)
	check.Same(t, d.decision(first), map[string]any{"behavior": "allow"})
	check.Mentions(t, d.decide(firstID, `{"behavior":"deny"}`), "Not Found", "is over")
	check.Mentions(t, d.get("/health"), `"state":"working"`, `"approvals":true`)

	logged := fmt.Sprint(d.log.FilterMessage("approval decided").All())
	check.Mentions(t, logged, firstID, "allow", secondID, "deny")
	check.Same(t, strings.Contains(fmt.Sprint(d.log.All()), "rm -r"), false)
}

func TestABadVerdictDecidesNothing(t *testing.T) {
	d := startDesk(t)
	hook, id := d.ask("Bash", `{"command":"ls"}`)
	for _, verdict := range []string{``, `{}`, `{"behavior":"yes"}`, `{"behavior":"allow","message":"m"}`, `{"behavior":"allow","answers":{"a":"b"}}`} {
		check.Same(t, d.decide(id, verdict).code, http.StatusBadRequest)
	}
	const allow = `{"behavior":"allow"}`
	check.Mentions(t, d.post("/approvals/"+id, allow), "Unauthorized", "keys/approve")
	check.Mentions(t, d.post("/approvals/"+id, allow, "Origin", d.URL()), "Unauthorized", "aiui-claude-channel open")
	check.Mentions(t, d.post("/approvals/"+id, allow, holding(keys.Send)...), "Forbidden")
	check.Mentions(t, d.post("/approvals/"+id, allow, holding(keys.Approve, "Origin", "http://localhost:5173")...), "Forbidden")
	// Only the session's own stdio opens and ends requests.
	check.Same(t, len(d.pending()), 1)
	d.decide(id, `{"behavior":"deny"}`)
	check.Same(t, d.decision(hook), map[string]any{"behavior": "deny"})
}

func TestAQuestionNeedsItsAnswers(t *testing.T) {
	d := startDesk(t)
	hook, id := d.ask("AskUserQuestion", `{"questions":[{"question":"Colour?"},{"question":"Size?"}]}`)
	check.Mentions(t, d.decide(id, `{"behavior":"allow","answers":{"Colour?":"blue"}}`), "Bad Request", "Size?")
	check.Mentions(t, d.decide(id, `{"behavior":"allow","answers":{"Colour?":"blue","Size?":"S","Age?":"9"}}`), "not asked")
	d.decide(id, `{"behavior":"allow","answers":{"Colour?":"blue","Size?":"S"}}`)
	check.Same(t, string(check.Must(json.Marshal(d.decision(hook)["updatedInput"]))),
		`{"answers":{"Colour?":"blue","Size?":"S"},"questions":[{"question":"Colour?"},{"question":"Size?"}]}`)
}

func TestARequestEndsWithNoVerdictWhenTheTerminalAnswersOrTheTurnEnds(t *testing.T) {
	d := startDesk(t)
	allowed, allowedID := d.ask("WebFetch", `{"url":"a","prompt":"p"}`)
	left, _ := d.ask("WebFetch", `{"url":"b"}`)
	_, subagentID := d.ask("Bash", `{"command":"ls"}`, "agent_id", "helper")

	d.hook("PostToolUse", "tool_name", "WebFetch", "tool_input", `{"url":"needed no permission"}`)
	check.Same(t, len(d.pending()), 3)
	d.hook("PostToolUse", "tool_name", "WebFetch", "tool_input", `{"prompt":"p","url":"a"}`)
	check.Same(t, allowed.text(), "")
	check.Same(t, d.decide(allowedID, `{"behavior":"deny"}`).code, http.StatusNotFound)
	d.hook("Stop")
	check.Same(t, left.text(), "")
	check.Same(t, d.pending(), []approval{{subagentID, "Bash", json.RawMessage(`{"command":"ls"}`)}})

	refused, refusedID := d.ask("Edit", `{}`)
	d.cancel(refused)
	for len(d.pending()) > 1 {
		continue
	}
	check.Same(t, d.decide(refusedID, `{"behavior":"allow"}`).code, http.StatusNotFound)
}

func TestNothingWaitsForAnInputThatCannotBeShown(t *testing.T) {
	d := startDesk(t)
	for _, input := range []string{"", "${tool_input}", `{"command":"ls","command":"rm"}`, `{"command":`} {
		d.hook("PermissionRequest", "tool_name", "Bash", "tool_input", input)
	}
	check.Same(t, d.pending(), []approval{})
}

func TestWithoutTheFlagThereAreNoApprovals(t *testing.T) {
	r, h := startHosted(t, app.Config{Private: true, Keys: keys})
	h.hook("PermissionRequest", "tool_name", "Bash", "tool_input", `{"command":"ls"}`)
	check.Mentions(t, r.get("/approvals", holding(keys.Approve)...), "Not Found", "no route")
}
