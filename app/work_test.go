package app_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func quoted(value any) string { return string(check.Must(json.Marshal(value))) }

// use reports a tool from start to end. It takes more fields for the end, as beginHook does.
func (h *host) use(tool string, input map[string]string, response ...string) {
	call := []string{"tool_name", tool, "tool_use_id", "use", "tool_input", quoted(input)}
	h.hook("PreToolUse", call...)
	h.hook("PostToolUse", append(call, response...)...)
}

func patch(lines ...string) string {
	return quoted([]map[string]any{{"oldStart": 3, "oldLines": 1, "newStart": 3, "newLines": len(lines) - 1, "lines": lines}})
}

func (h *host) edit(path string, lines ...string) {
	h.use("Edit", map[string]string{"file_path": path}, "tool_response.structuredPatch", patch(lines...))
}

func TestAPromptKeepsItsStepsFilesAndDiff(t *testing.T) {
	cache := t.TempDir()
	config := app.Config{Dir: t.TempDir(), History: history.Open(cache, "/project")}
	r, h := startHosted(t, config)
	r.post("/prompt", `{"text":"x","reply":true}`, "Origin", shop)
	id := h.submit()
	h.edit(filepath.Join(config.Dir, "a.css"), "-red", "+blue")
	h.use("Write", map[string]string{"file_path": "b.css", "content": "a {}\r\nb {}"}, "tool_response.type", "create")
	h.edit("a.css", "-blue", "+green", "+bold")
	h.edit(".env", "-KEY=walnut", "+KEY=walnut-2")
	h.use("NotebookEdit", map[string]string{"notebook_path": "n.ipynb", "new_source": "walnut"})
	h.use("mcp__aiui__reply", nil)
	h.use("WebFetch", map[string]string{"url": "walnut", "description": "walnut"})
	h.use("Bash", map[string]string{"command": "KEY=walnut gofmt -w ."},
		"tool_response.bashEditDiff", `{"files":[{"filePath":"c.go","hunks":`+patch("-a", "+b")+`}],"moreFiles":2}`)
	h.hook("PreToolUse", "tool_name", "Bash", "tool_use_id", "last", "tool_input.description", "Run the tests", "tool_input.command", "walnut")
	check.Mentions(t, r.get("/prompts/"+id), `"summary":"Run the tests","state":"running"`)
	check.OK(t, r.Close())

	config.History = history.Open(cache, "/project")
	restarted := start(t, config)
	check.Mentions(t, restarted.get("/prompts/"+id, "Origin", shop), `"work":{"steps":[{"index":0,"tool":"Edit","summary":"a.css","state":"done"},`,
		`{"index":5,"tool":"WebFetch","state":"done"},{"index":6,"tool":"Bash","summary":"gofmt","state":"done"},`+
			`{"index":7,"tool":"Bash","summary":"Run the tests","state":"failed"}],`+
			`"files":[{"path":"a.css","added":3,"removed":2},{"path":"b.css","added":2,"removed":0},{"path":".env","added":1,"removed":1,"hidden":true},`+
			`{"path":"n.ipynb"},{"path":"c.go","added":1,"removed":1}],"ranCommands":true,"omittedFiles":2}`)
	check.Same(t, restarted.get("/prompts/"+id+"/diff", "Origin", shop).body, `# Claude ran commands, which may have changed other files.
# 2 more changes of files are left out.
# .env changed. Its content is not kept, since it lies outside the project or is named like a secret.
# n.ipynb changed, and Claude Code did not say how.
--- a/a.css
+++ b/a.css
@@ -3,1 +3,1 @@
-red
+blue
@@ -3,1 +3,2 @@
-blue
+green
+bold
--- a/b.css
+++ b/b.css
@@ -0,0 +1,2 @@
+a {}
+b {}
--- a/c.go
+++ b/c.go
@@ -3,1 +3,1 @@
-a
+b
`)
	check.Same(t, strings.Contains(restarted.get("/prompts").body, "green"), false)
	for _, file := range check.Must(filepath.Glob(filepath.Join(cache, "history", "*", "*.jsonl"))) {
		check.Same(t, strings.Contains(string(check.Must(os.ReadFile(file))), "walnut"), false)
	}
}

func TestOnlyItsSenderAndFollowersThatAskSeeTheWork(t *testing.T) {
	r, h := startHosted(t, app.Config{Dir: t.TempDir()})
	r.post("/prompt", `{"text":"x","reply":true}`, "Origin", shop)
	id := h.submit()
	h.edit("a.css", "-red", "+blue")
	check.Mentions(t, r.post("/prompts/"+id+"/stop", "", "Origin", blog), "Forbidden")
	h.hook("Stop", "last_assistant_message", "Done.")
	for _, path := range []string{"", "/updates?work=true", "/diff"} {
		for origin, sees := range map[string]bool{shop: true, r.URL(): true, blog: false} {
			check.Same(t, strings.Contains(r.get("/prompts/"+id+path, "Origin", origin).body, "a.css"), sees)
		}
	}
	check.Mentions(t, r.get("/prompts/"+id, "Origin", blog), "Done.")
	check.Same(t, strings.Contains(r.get("/prompts/"+id+"/updates?activity=true").body, "step"), false)
	check.Same(t, []int{r.post("/prompts/"+id+"/stop", "").code, r.post("/prompts/nope/stop", "").code}, []int{409, 404})

	for _, asks := range []bool{false, true} {
		socket := r.greet(domain.Envelope{Format: "attachments", Replies: true, Work: asks})
		socket.pipeline("t", "x")
		h.submit()
		socket.until(`"seen"`)
		h.edit("a.css", "-red", "+blue")
		h.hook("Stop", "last_assistant_message", "Done.")
		pushes := socket.until(`"kind"`)
		check.Same(t, strings.Contains(pushes, `"step":{"index":0,"tool":"Edit","summary":"a.css","state":"running"}`), asks)
	}
	r.request("DELETE", "/prompts", nil)
	check.Same(t, r.get("/prompts/"+id+"/diff").code, http.StatusNotFound)
}

func TestLimitDiffsInMemory(t *testing.T) {
	r, h := startHosted(t, app.Config{Dir: t.TempDir()})
	var ids []string
	for range 18 {
		r.post("/prompt", `{"text":"x"}`)
		ids = append(ids, h.submit())
		h.edit("a.css", "+"+strings.Repeat("x", 980_000))
		h.hook("Stop")
	}
	check.Same(t, r.get("/prompts/"+ids[0]+"/diff").body, "# The diff of a.css is no longer kept, or not all of it.\n")
	check.Same(t, len(r.get("/prompts/"+ids[1]+"/diff").body) > 980_000, true)
}

func TestEachHookCarriesAStopInTheHostsOwnWords(t *testing.T) {
	for event, want := range map[string][]string{
		"PreToolUse":        {`"continue":false`, `"permissionDecision":"deny"`, `"hookEventName":"PreToolUse"`},
		"PostToolUse":       {`"continue":false`, `"stopReason"`},
		"PermissionRequest": {`"behavior":"deny"`, `"interrupt":true`},
	} {
		for _, config := range []app.Config{{}, {Approvals: true, Keys: keys}} {
			r, h := startHosted(t, config)
			waiting := later(func() answer { return r.post("/prompt", `{"text":"x","wait":true}`) })
			id := h.submit()
			check.Same(t, check.Must(client.New(r.URL()).Stop(t.Context(), id)), domain.StopStopping)
			check.Same(t, strings.Contains(r.get("/prompts/"+id).body, "unanswered"), false)
			check.Mentions(t, h.beginHook(event, "tool_name", "Bash", "tool_input", "{}").text(), want...)
			check.Mentions(t, <-waiting, "stopped on request")
			check.Mentions(t, r.get("/health"), `"state":"idle"`)
		}
	}
}

func TestAStopAnswersTheDialogOfItsOwnTurnAlone(t *testing.T) {
	d := startDesk(t)
	d.hook("UserPromptSubmit", "prompt", "typed", "prompt_id", "earlier")
	d.hook("PostToolUse", "tool_name", "Agent", "tool_response.agentId", "theirs", "prompt_id", "earlier")
	d.hook("Stop", "prompt_id", "earlier")
	d.post("/prompt", `{"text":"x","reply":true}`)
	id := d.submit()
	_, theirs := d.ask("Bash", "{}", "agent_id", "theirs", "prompt_id", "earlier")
	own, _ := d.ask("Bash", "{}")
	wantOK(t, d.post("/prompts/"+id+"/stop", ""), `{"ok":true,"state":"stopping"}`)
	check.Mentions(t, own.text(), `"behavior":"deny"`, `"interrupt":true`)
	check.Mentions(t, d.get("/prompts/"+id), "stopped on request")
	check.Same(t, []any{len(d.pending()), d.pending()[0].ID}, []any{1, theirs})
}

func TestAPromptWithdrawnFromTheInboxNeverArrives(t *testing.T) {
	config := app.Config{Inbox: true, History: &fake.History{}}
	r, h := startHosted(t, config)
	send := func(r *rig) string { return r.post("/prompt", `{"text":"never mind"}`, "Idempotency-Key", "k").id() }
	id := send(r)
	wantOK(t, r.post("/prompts/"+id+"/stop", ""), `{"ok":true,"state":"withdrawn"}`)
	check.Same(t, h.tool("inbox", nil).text(), "[]")

	told := r.post("/prompt", `{"text":"x"}`).id()
	h.hook("UserPromptSubmit", "prompt", "check it")
	h.tool("inbox", nil).text()
	wantOK(t, r.post("/prompts/"+told+"/stop", ""), `{"ok":true,"state":"telling"}`)
	check.Mentions(t, h.beginHook("PreToolUse", "tool_name", "Bash").text(), "additionalContext", told)
	check.OK(t, r.Close())
	check.Same(t, send(start(t, config)), id)
}

func TestOnlyASuggestedRuleIsRememberedAndOnlyForTheSession(t *testing.T) {
	d := startDesk(t)
	const mode = `{"type":"setMode","mode":"acceptEdits","destination":"session"}`
	hook, id := d.ask("Bash", "{}", "permission_suggestions",
		`[{"type":"addRules","rules":[{"toolName":"Bash","ruleContent":"git init *"}],"behavior":"allow","destination":"localSettings"},`+mode+`]`)
	check.Mentions(t, d.get("/approvals", holding(keys.Approve)...), `"remember":[{"toolName":"Bash","ruleContent":"git init *"}]`)
	check.Mentions(t, d.decide(id, `{"behavior":"deny","remember":true}`), "Bad Request")
	d.decide(id, `{"behavior":"allow","remember":true}`)
	check.Same(t, quoted(d.decision(hook)),
		`{"behavior":"allow","updatedPermissions":[{"behavior":"allow","destination":"session","rules":[{"ruleContent":"git init *","toolName":"Bash"}],"type":"addRules"}]}`)

	_, id = d.ask("Bash", "{}", "permission_suggestions", "["+mode+"]")
	check.Mentions(t, d.decide(id, `{"behavior":"allow","remember":true}`), "Bad Request", "what to remember")
}

func TestAStepThatTheConsoleDeniesFailsAtOnce(t *testing.T) {
	d := startDesk(t)
	d.post("/prompt", `{"text":"x"}`)
	id := d.submit()
	d.hook("PreToolUse", "tool_name", "Bash", "tool_use_id", "use")
	hook, request := d.ask("Bash", "{}")
	d.decide(request, `{"behavior":"deny"}`)
	hook.text()
	check.Mentions(t, d.get("/prompts/"+id), `"state":"failed"`)
}

// BenchmarkHook times an edit's two hooks over stdio, with the history on disk. The host
// is played as it fills the hooks' templates, and its share is not counted.
func BenchmarkHook(b *testing.B) {
	for name, size := range map[string]struct{ edit, file int }{"10 kB edit": {10_000, 10_000}, "small edit of a 20 MB file": {50, 20_000_000}} {
		b.Run(name, func(b *testing.B) {
			config := app.Config{Dir: b.TempDir(), History: history.Open(b.TempDir(), "/project"), Logger: zap.NewNop()}
			r, h := startHosted(b, config)
			path, original := filepath.Join(config.Dir, "a.css"), strings.Repeat("x", size.file)
			check.OK(b, os.WriteFile(path, []byte(original), 0o600))
			line := strings.Repeat("y", 49)
			whole := check.Must(hooktool.Parse([]byte(quoted(map[string]any{
				"session_id": "s", "prompt_id": "turn", "tool_name": "Edit", "tool_use_id": "use",
				"tool_input":    map[string]string{"file_path": path, "old_string": "x", "new_string": strings.Repeat(line+"\n", size.edit/50)},
				"tool_response": map[string]any{"originalFile": original, "structuredPatch": json.RawMessage(patch(slices.Repeat([]string{"+" + line}, size.edit/50)...))},
			}))))
			var calls [][]byte
			for _, event := range []string{"PreToolUse", "PostToolUse"} {
				input := hooktool.Template(event)
				for field := range input {
					input[field] = whole.Field(field)
				}
				input["hook_event_name"] = event
				calls = append(calls, []byte(`{"jsonrpc":"2.0","id":-1,"method":"tools/call","params":{"name":"hook","arguments":`+quoted(input)+"}}\n"))
			}
			answers := make(chan string, 1)
			h.mu.Lock()
			h.waiting[-1] = answers
			h.mu.Unlock()
			for edits := 0; b.Loop(); edits++ {
				if edits%50 == 0 { // so that every diff is kept
					r.post("/prompt", `{"text":"x"}`)
					h.submit()
				}
				for _, call := range calls {
					check.Must(h.stdin.Write(call))
					<-answers
				}
			}
		})
	}
}
