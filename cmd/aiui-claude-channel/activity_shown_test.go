//go:build unix

package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// submit has a prompt begin the turn.
func (c *channel) submit(promptID string) {
	c.hook("UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, `<channel source="aiui" prompt_id="`+promptID+`">hi</channel>`))
}

func TestListAndQuickShowADialogThatWaits(t *testing.T) {
	u := newUser(t)
	c := u.start()
	check.Mentions(t, u.run("list", "--json"), `"activity":{"state":"unknown"}`)
	asking := u.spawn("quick", "--wait", "-m", "Deploy.")
	c.submit(c.prompt().ID)
	c.hook("PermissionRequest", `"tool_name":"Bash","tool_input":{"command":"make deploy"}`)

	asking.messages().until("Claude is waiting for permission to use Bash")
	check.Mentions(t, u.run("list"), "waiting: Bash")
	check.Mentions(t, u.run("list", "--json"), `"activity":{"state":"waiting","tool":"Bash"}`)
	c.hook("Stop", `"last_assistant_message":"Deployed."`)
	check.Same(t, asking.until(""), "Deployed.\n")
}

func TestQuickSaysThatAReplyIsProvisional(t *testing.T) {
	u := newUser(t)
	c := u.start()
	// The key lets quick join a prompt that has got this far, before its short wait begins.
	id := check.Must(c.Send(t.Context(), client.Prompt{Text: "Serve.", ExpectsReply: true, IdempotencyKey: "k"}))
	c.submit(id)
	c.hook("PostToolUse", `"tool_name":"Bash","tool_response":{"backgroundTaskId":"b1"}`)
	c.hook("Stop", `"last_assistant_message":"Started.","background_tasks":[{"id":"b1","type":"shell","status":"running"}]`)
	got := u.run("quick", "--wait", "--timeout", "2s", "--json", "--idempotency-key", "k", "-m", "Serve.")
	check.Mentions(t, got, "exit 0", `"reply":"Started.","provisional":true`, "only a provisional note")
}

func TestListBelievesClaudeCodeAfterAnEscThatNobodyWaitedFor(t *testing.T) {
	u := newUser(t)
	u.install("claude", fmt.Sprintf(`echo '[{"pid":%d,"status":"idle"}]'`, os.Getpid()))
	c := u.start()
	c.submit(c.send("Deploy."))
	c.hook("PermissionRequest", `"tool_name":"Bash"`)
	check.Mentions(t, u.run("list", "--json"), `"activity":{"state":"idle"}`)
}
