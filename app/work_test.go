package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func quoted(value any) string { return string(check.Must(json.Marshal(value))) }

// use reports a tool from start to end, and acts in between. It takes more fields for the end, as beginHook does.
func (h *host) use(tool string, input map[string]string, act func(), end ...string) {
	call := []string{"tool_name", tool, "tool_use_id", "use", "tool_input", quoted(input)}
	h.hook("PreToolUse", call...)
	if act != nil {
		act()
	}
	h.hook("PostToolUse", append(call, end...)...)
}

func (h *host) edit(project ports.Project, path, content string) {
	h.use("Edit", map[string]string{"file_path": path}, func() { put(project, path, content) })
}

func put(project ports.Project, path, content string) {
	check.Must(project.Write(path, changes.File([]byte(content), 0o644), ""))
}

func TestAPromptKeepsItsStepsFilesAndDiff(t *testing.T) {
	cache, project := t.TempDir(), &fake.Project{}
	config := app.Config{Dir: t.TempDir(), Project: project, History: history.Open(cache, "/project")}
	r, h := startHosted(t, config)
	r.post("/prompt", `{"text":"x","reply":true}`, "Origin", shop)
	id := h.submit()
	for path, content := range map[string]string{"a.css": "\tred\n", "same": "1", "c.go": "token = \"walnut-1\"\n", "logo.png": "\x00"} {
		put(project, path, content)
	}
	h.edit(project, "a.css", "\tblue\n")
	h.edit(project, "b.css", "a {}\r\nb {}")
	h.edit(project, "a.css", "\tgreen\n\tbold\n")
	h.edit(project, "prod.env", "KEY=walnut")
	h.use("mcp__aiui__reply", nil, nil)
	h.edit(project, "same", "2")
	h.use("WebFetch", map[string]string{"url": "walnut", "description": "walnut"}, nil)
	h.use("Bash", map[string]string{"command": "KEY=walnut gofmt -w ."}, func() {
		put(project, "c.go", "token = \"walnut-2\"\n")
		put(project, "same", "1")
		check.Must(project.Write("logo.png", changes.State{}, ""))
	})
	h.hook("PreToolUse", "tool_name", "Bash", "tool_use_id", "last", "tool_input.description", "Run the tests", "tool_input.command", "walnut")
	check.Mentions(t, r.get("/prompts/"+id), `"summary":"Run the tests","state":"running"`)
	check.OK(t, r.Close())

	config.History = history.Open(cache, "/project")
	restarted := start(t, config)
	check.Mentions(t, restarted.get("/prompts/"+id, "Origin", shop), `"work":{"steps":[{"index":0,"tool":"Edit","summary":"a.css","state":"done"},`,
		`{"index":5,"tool":"WebFetch","state":"done"},{"index":6,"tool":"Bash","summary":"gofmt","state":"done"},`+
			`{"index":7,"tool":"Bash","summary":"Run the tests","state":"failed"}],`+
			`"files":[{"path":"a.css","added":2,"removed":1},{"path":"b.css","added":2,"removed":0,"created":true},`+
			`{"path":"prod.env","hidden":true,"created":true,"notKept":true},{"path":"c.go","added":1,"removed":1,"byCommand":true},`+
			`{"path":"logo.png","deleted":true,"binary":true,"byCommand":true}],"incomplete":"the end of a step was never reported"`)
	check.Same(t, restarted.get("/prompts/"+id+"/diff", "Origin", shop).body, `# More may have changed: the end of a step was never reported.
# prod.env was created. Its content is not kept, since it lies outside the project or holds credentials.
# c.go changed while a command ran.
# logo.png was removed. It is binary, or not UTF-8.
# logo.png was removed while a command ran.
diff --git a/a.css b/a.css
--- a/a.css
+++ b/a.css
@@ -1,1 +1,2 @@
-	red
+	green
+	bold
diff --git a/b.css b/b.css
new file mode 100644
--- /dev/null
+++ b/b.css
@@ -0,0 +1,2 @@
+a {}`+"\r"+`
+b {}
\ No newline at end of file
diff --git a/c.go b/c.go
--- a/c.go
+++ b/c.go
@@ -1,1 +1,1 @@
-token = "•••"
+token = "•••"
`)
	check.Same(t, strings.Contains(restarted.get("/prompts").body, "green"), false)
	for _, file := range check.Must(filepath.Glob(filepath.Join(cache, "history", "*", "*.jsonl"))) {
		check.Same(t, strings.Contains(string(check.Must(os.ReadFile(file))), "walnut"), false)
	}
}

func TestOnlyItsSenderAndFollowersThatAskSeeTheWork(t *testing.T) {
	project := &fake.Project{}
	r, h := startHosted(t, app.Config{Project: project})
	r.post("/prompt", `{"text":"x","reply":true}`, "Origin", shop)
	id := h.submit()
	h.edit(project, "a.css", "blue")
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
		h.edit(project, "a.css", fmt.Sprint(asks))
		h.hook("Stop", "last_assistant_message", "Done.")
		pushes := socket.until(`"kind"`)
		check.Same(t, strings.Contains(pushes, `"step":{"index":0,"tool":"Edit","summary":"a.css","state":"running"}`), asks)
	}
	r.request("DELETE", "/prompts", nil)
	check.Same(t, r.get("/prompts/"+id+"/diff").code, http.StatusNotFound)
}

func TestLimitDiffsInMemory(t *testing.T) {
	project := &fake.Project{}
	r, h := startHosted(t, app.Config{Project: project})
	var ids []string
	for i := range 18 {
		r.post("/prompt", `{"text":"x"}`)
		ids = append(ids, h.submit())
		h.edit(project, fmt.Sprint(i), strings.Repeat("x", 980_000))
		h.hook("Stop")
	}
	check.Same(t, r.get("/prompts/"+ids[0]+"/diff").body, "# The diff of 0 is no longer kept, or not all of it.\n")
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

func TestAStepThatTheConsoleDeniesSaysSoAtOnce(t *testing.T) {
	d := startDesk(t)
	d.post("/prompt", `{"text":"x"}`)
	id := d.submit()
	d.hook("PreToolUse", "tool_name", "Bash", "tool_use_id", "use")
	hook, request := d.ask("Bash", "{}")
	d.decide(request, `{"behavior":"deny"}`)
	hook.text()
	check.Mentions(t, d.get("/prompts/"+id), `"state":"denied"`)
}

func TestAStepThatTheTerminalDeniesSaysSo(t *testing.T) {
	for _, c := range []struct{ event, reason, want string }{
		{"Interrupt", "permission_denied", `"state":"denied"}],"files":[],"ranCommands"`},
		{"Stop", "", `"state":"denied"}],"files":[],"ranCommands"`},
		{"Interrupt", "stop", `"state":"failed"}],"files":[],"incomplete"`},
	} {
		r, h := startHosted(t, app.Config{})
		r.post("/prompt", `{"text":"x"}`)
		id := h.submit()
		h.hook("PreToolUse", "tool_name", "Bash", "tool_use_id", "use")
		h.hook("PermissionRequest", "tool_name", "Bash")
		h.hook(c.event, "reason", c.reason)
		check.Mentions(t, r.get("/prompts/"+id), c.want)
	}
}

func TestLimitFilesAndDiffOfOnePrompt(t *testing.T) {
	project := &fake.Project{}
	r, h := startHosted(t, app.Config{Project: project})
	r.post("/prompt", `{"text":"x"}`)
	id := h.submit()
	for part := range 2 {
		h.use("Bash", nil, func() {
			for i := range 252 {
				put(project, fmt.Sprintf("%d%03d", part, i), "short\n"+strings.Repeat("x", 3000)+"\n")
			}
		})
	}
	work := check.Must(client.New(r.URL()).Receipt(t.Context(), id)).Work
	check.Same(t, []any{len(work.Files), work.OmittedFiles, work.DiffCut, work.Incomplete}, []any{500, 4, true, changes.TooMuch})
	check.Mentions(t, r.get("/prompts/"+id+"/diff?file=1100").body, "# The diff of 1100 is cut, since a prompt keeps 1 MB.")
	_, diffs, _ := strings.Cut(r.get("/prompts/"+id+"/diff").body, "\ndiff ")
	check.Same(t, 990_000 < len(diffs) && len(diffs) <= 1_000_000, true)
}

func TestTheCardOfAnEditOffersARuleAndShowsWhatAWriteReplaces(t *testing.T) {
	d := startDesk(t)
	inside := filepath.Join(d.Info().CWD, "a.css")
	d.ask("Edit", quoted(map[string]string{"file_path": filepath.Join(d.Info().CWD, ".git", "config")}))
	d.ask("Edit", quoted(map[string]string{"file_path": filepath.Join(filepath.Dir(d.Info().CWD), "outside")}))
	put(d.project, "a.css", "red\n")
	d.ask("Write", `{"file_path":"a.css","content":"blue\n"}`)
	hook, id := d.ask("Edit", quoted(map[string]string{"file_path": inside}))
	var listed struct{ Approvals []domain.Approval }
	check.OK(t, json.Unmarshal([]byte(d.get("/approvals", holding(keys.Approve)...).body), &listed))
	cards := listed.Approvals
	check.Same(t, []int{len(cards[0].Remember), len(cards[1].Remember)}, []int{0, 0})
	check.Mentions(t, cards[2].Diff, "-red\n+blue\n")
	d.decide(id, `{"behavior":"allow","remember":true}`)
	check.Mentions(t, quoted(d.decision(hook)), `"destination":"session","rules":[{"ruleContent":"`+hooktool.FolderPattern(d.Info().CWD)+`","toolName":"Edit"}]`)
}
