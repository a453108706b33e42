//go:build unix

package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// reportEvent runs the hook command for an event of one turn.
func (u user) reportEvent(event, fields string) {
	input := fmt.Sprintf(`{"session_id":"s","prompt_id":"turn","cwd":%q,"hook_event_name":%q,%s}`, u.dir, event, fields)
	check.Same(u.t, u.pipe(input, "hook"), result{})
}

func (u user) reportPush(promptID string) {
	u.reportEvent("UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, `<channel source="aiui" prompt_id="`+promptID+`">hi</channel>`))
}

func TestListAndQuickShowADialogThatWaits(t *testing.T) {
	u := newUser(t)
	c := u.start()
	check.Mentions(t, u.run("list", "--json"), `"activity":{"state":"unknown"}`)
	asking := u.spawn("quick", "--wait", "-m", "Deploy.")
	u.reportPush(c.prompt().ID)
	u.reportEvent("PermissionRequest", `"tool_name":"Bash","tool_input":{"command":"make deploy"}`)

	asking.messages().until("Claude is waiting for permission to use Bash")
	check.Mentions(t, u.run("list"), "waiting: Bash")
	check.Mentions(t, u.run("list", "--json"), `"activity":{"state":"waiting","tool":"Bash"}`)
	u.reportEvent("Stop", `"last_assistant_message":"Deployed."`)
	check.Same(t, asking.until(""), "Deployed.\n")
}

func TestQuickSaysThatAReplyIsProvisional(t *testing.T) {
	u := newUser(t)
	c := u.start()
	// The key lets quick join a prompt that has got this far, before its short wait begins.
	id := check.Must(c.Send(t.Context(), client.Prompt{Text: "Serve.", ExpectsReply: true, IdempotencyKey: "k"}))
	u.reportPush(id)
	u.reportEvent("PostToolUse", `"tool_name":"Bash","tool_response":{"backgroundTaskId":"b1"}`)
	u.reportEvent("Stop", `"last_assistant_message":"Started.","background_tasks":[{"id":"b1","type":"shell","status":"running"}]`)
	got := u.run("quick", "--wait", "--timeout", "2s", "--json", "--idempotency-key", "k", "-m", "Serve.")
	check.Mentions(t, got, "exit 0", `"reply":"Started.","provisional":true`, "only a provisional note")
}

func TestListBelievesClaudeCodeAfterAnEscThatNobodyWaitedFor(t *testing.T) {
	u := newUser(t)
	u.install("claude", fmt.Sprintf(`echo '[{"pid":%d,"status":"idle"}]'`, os.Getpid()))
	u.reportPush(u.start().send("Deploy."))
	u.reportEvent("PermissionRequest", `"tool_name":"Bash"`)
	check.Mentions(t, u.run("list", "--json"), `"activity":{"state":"idle"}`)
}
