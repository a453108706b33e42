//go:build unix

package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// newUserWithClaude is a user with a recent Claude Code and this program on the PATH.
func newUserWithClaude(t *testing.T) user {
	u := newUser(t).onPath()
	u.install("claude", "echo '2.10.0 (Claude Code)'")
	return u
}

func TestDoctorTellsEachCauseApart(t *testing.T) {
	u := newUserWithClaude(t)
	check.Mentions(t, u.with("PATH=").run("doctor"),
		"exit 1", "FAIL claude    claude is not on the PATH", "FAIL config    not configured", "FAIL hooks", "FAIL server    no live server", "fix: ")
	c := u.start()
	check.Mentions(t, u.run("doctor"), "exit 1", "ok   server", "FAIL hooks     missing", "not tested")

	u.run("init")
	check.Mentions(t, u.run("doctor"), "exit 0", "ok   hooks     in place")
	check.Mentions(t, u.run("doctor", "--send", "--timeout", "1s"), "exit 1", "written but never seen", "which adds the hooks")
	c.prompt()
	c.say(`"id":"hook","method":"tools/call","params":{"name":"hook","arguments":{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt_id":"p","prompt":"typed"}}`)
	c.until(`"id":"hook"`)
	queued := check.Must(c.Send(t.Context(), client.Prompt{Text: "later"}))
	check.Mentions(t, u.run("doctor"), "exit 0", "is queued: Claude is busy", "note way", "the relay is not connected")
	check.Must(c.Stop(t.Context(), queued))
	c.hook("Stop", `"last_assistant_message":""`)

	tested := u.background("doctor", "--send")
	c.tool("reply", `{"prompt_id":"`+c.prompt().ID+`","text":"ok"}`)
	check.Mentions(t, <-tested, "exit 0", "was answered")
	check.Mentions(t, u.run("doctor"), "ok   way       prompts go by the channel")
	c.send("nothing else was sent")

	c.stop()
	u.start()
	check.Mentions(t, u.run("doctor"), "exit 0", "note receipt   not tested")
}

func TestDoctorKnowsWhatEachVersionOfClaudeCodeLacks(t *testing.T) {
	u := newUser(t)
	for version, finding := range map[string]string{
		"2.1.79":  "FAIL claude    2.1.79 is too old: channels need 2.1.80",
		"2.1.117": "FAIL claude    2.1.117 is too old: mcp_tool hooks",
		"2.1.118": "note claude    2.1.118 gives no turn ids",
		"2.1.196": "note claude    2.1.196 cannot run the relay",
		"2.1.287": "ok   claude    2.1.287",
		"nightly": "printed no version",
	} {
		u.install("claude", "echo '"+version+" (Claude Code)'")
		check.Mentions(t, u.run("doctor"), finding)
	}
}

func TestDoctorReadsTheSettingsAsClaudeCodeDoes(t *testing.T) {
	u := newUserWithClaude(t)
	u.write(".git/HEAD", "")
	u.run("init")
	sub := u.in("project/sub")
	check.Mentions(t, sub.run("doctor"), "FAIL config", "not approved yet", "ok   hooks")
	shared := filepath.Join(u.home, ".claude/settings.json")
	u.write(shared, approved)
	check.Mentions(t, sub.run("doctor"), "ok   config", u.path(".mcp.json"))
	u.write(shared, `{"disabledMcpjsonServers":["aiui"]}`)
	check.Mentions(t, sub.run("doctor"), "FAIL config", "was declined", "disabledMcpjsonServers in "+shared)
	u.write(shared, released("tool-hooks.json"))
	check.Mentions(t, sub.run("doctor"), "FAIL hooks     an event is reported twice", shared)
	u.installPlugin(todaysPluginHooks())
	check.Mentions(t, sub.run("doctor"), "FAIL config", "runs two servers")
	check.Mentions(t, u.in("only-plugin").run("doctor"), "ok   config    the plugin", "mcp__plugin_aiui_aiui__reply")
	u.installPlugin(released("settings.local.json"))
	check.Mentions(t, u.in("only-plugin").run("doctor"), "note config", "claude plugin update")

	u.write(shared, "")
	u.write(localSettings, strings.ReplaceAll(u.read(localSettings), "agent_id", "gone"))
	check.Mentions(t, u.run("doctor"), "note hooks     outdated")
	u.writeReleasedSetup()
	check.Mentions(t, u.run("doctor"), "FAIL hooks     missing for UserPromptSubmit", "init")
}

func TestDoctorAsksTheServerAndNotItsLog(t *testing.T) {
	u := newUserWithClaude(t)
	c := u.with("AIUI_HOOKS=1").start("--log-level", "error")
	check.Mentions(t, u.in("project/sub").run("doctor"), "exit 0", "ok   hooks     given to this session")
	check.Must(c.AwaitTaken(t.Context(), c.send("lost")))
	check.Mentions(t, u.run("doctor"), "exit 1", "FAIL way       the session takes no prompts", "did not reach Claude")
	check.Mentions(t, u.run("list"), " none ", "takes no prompts")
	check.Mentions(t, u.in("unrelated").run("doctor"), "exit 1", "FAIL config    not configured", "FAIL hooks", "none for this folder")
}

func TestDoctorLeavesNoRefusalOfItsOwn(t *testing.T) {
	u := newUserWithClaude(t)
	c := u.with("AIUI_HOOKS=1").start("--allow-origin", "https://staging.test")
	check.Mentions(t, u.run("doctor", "--origin", "https://other.test"), "exit 1", `FAIL guard     the origin "https://other.test" is refused`, "--allow-origin")
	check.Mentions(t, u.run("doctor", "--origin", "https://staging.test/cart"), "exit 0", `"https://staging.test" is let in`)
	check.Mentions(t, u.run("doctor", "--origin", "localhost:5173"), "exit 2", "scheme")
	check.Mentions(t, u.run("doctor", "--send", "--timeout", "100ms"), "exit 1", "never seen")
	c.prompt()
	printer := u.in("printer")
	printer.spawn("serve").until("AIUI_CHANNEL_SERVE")
	check.Mentions(t, printer.run("doctor", "--tag", "printer"), "exit 1", "has no model")
	check.Same(t, strings.Contains(printer.run("logs").stdout, "refused"), false)
	check.Same(t, strings.Contains(u.run("logs").stdout, "refused"), false)

	request := check.Must(http.NewRequest(http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/health", c.info.Port), nil))
	request.Header.Set("Origin", "https://page.test")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	check.OK(t, err)
	check.OK(t, response.Body.Close())
	check.Mentions(t, u.run("doctor"), "exit 1", `the origin "https://page.test" is refused`)
}

func TestDoctorKnowsTheInbox(t *testing.T) {
	u := newUserWithClaude(t)
	c := u.with("AIUI_HOOKS=1").start("--inbox")
	sent := u.run("doctor", "--send", "--timeout", "1s")
	check.Mentions(t, sent, "exit 1", "never fetched from the inbox")
	check.Same(t, strings.Contains(sent.stdout, "channels are off"), false)
	check.Mentions(t, u.run("doctor"), "exit 0", "with an inbox", "nobody is watching the inbox")
	c.tool("inbox", "{}")
	check.Mentions(t, u.run("doctor"), "exit 0", "ok   receipt", "was seen")
}
