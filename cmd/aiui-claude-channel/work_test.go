//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// hook fires an mcp_tool hook of one turn, which must have no output.
func (c *channel) hook(event, fields string) { c.hookIn("turn", event, fields) }

// beginTurn has a prompt begin a turn that is named after it.
func (c *channel) beginTurn(id string) {
	c.hookIn(id, "UserPromptSubmit", fmt.Sprintf(`"prompt":"<channel source=\"aiui\" prompt_id=\"%s\">\nwords\n</channel>"`, id))
}

// endTurn does not wait for the hook's result, which the next prompt may overtake.
func (c *channel) endTurn(id, lastMessage string) {
	c.say(fmt.Sprintf(`"id":"end %s","method":"tools/call","params":{"name":"hook","arguments":{"session_id":"s","prompt_id":%[1]q,"hook_event_name":"Stop","last_assistant_message":%q}}`, id, lastMessage))
}

func (c *channel) hookIn(turn, event, fields string) {
	c.say(fmt.Sprintf(`"id":"hook","method":"tools/call","params":{"name":"hook","arguments":{"session_id":"s","prompt_id":%q,"hook_event_name":%q,%s}}`, turn, event, fields))
	check.Mentions(c.t, c.until(`"id":"hook"`), `"content":[]`)
}

// work has a prompt begin a turn, which edits a file and runs a command that fails.
func (c *channel) work(id string) {
	c.submit(id)
	const edit = `"tool_name":"Edit","tool_use_id":"1","tool_input":{"file_path":"a.css"}`
	path := filepath.Join(c.info.CWD, "a.css")
	check.OK(c.t, os.WriteFile(path, []byte("red\n"), 0o600))
	c.hook("PreToolUse", edit)
	check.OK(c.t, os.WriteFile(path, []byte("blue\n"), 0o600))
	c.hook("PostToolUse", edit)
	const test = `"tool_name":"Bash","tool_use_id":"2","tool_input":{"description":"Run \u001b[2J tests"}`
	c.hook("PreToolUse", test)
	c.hook("PostToolUseFailure", test)
}

func TestTheCommandsShowAPromptsWork(t *testing.T) {
	const diff = "# More may have changed: " + changes.OutsideWorktree + ".\ndiff --git a/a.css b/a.css\n--- a/a.css\n+++ b/a.css\n@@ -1,1 +1,1 @@\n-red\n+blue\n"
	for _, flag := range []string{"--private", "--no-history"} {
		t.Run(flag, func(t *testing.T) {
			u := newUser(t)
			c := u.start(flag)
			asking := u.background("quick", "--wait", "--json", "-m", "Blue.")
			id := c.prompt().ID
			c.work(id)
			c.hook("Stop", `"last_assistant_message":"Done."`)
			got := <-asking
			check.Mentions(t, got.stdout, `"reply":"Done.","work":{"steps":[{"index":0,"tool":"Edit"`, `"files":[{"path":"a.css","added":1,"removed":1}]`)
			check.Same(t, strings.Contains(got.stderr, "a.css"), false) // it is no terminal
			check.Same(t, u.run("history", id, "--diff"), result{stdout: diff})
			c.stop()
			check.Same(t, u.run("history", id, "--diff").stdout, map[string]string{"--private": diff}[flag])
		})
	}
}

func TestStopFindsTheLatestOpenPromptOfAnyServerInTheProject(t *testing.T) {
	u := newUser(t)
	check.Mentions(t, u.run("stop"), "exit 1", "no open prompt")
	first, second := u.start(), u.start()
	open := second.send("Slow.")
	second.work(open)
	over := check.Must(first.Send(t.Context(), client.Prompt{Text: "Wants no answer."}))
	first.work(over)
	first.hook("Stop", `"last_assistant_message":"Done."`)
	u.in("other").start().send("Another project's.")

	check.Mentions(t, u.run("quick", "--url", first.url(), "--wait", "--timeout", "50ms", "-m", "x"), "exit 1", "still stands", "aiui-claude-channel stop ")
	first.answer(first.prompt().ID, "Late.")
	check.Mentions(t, u.run("stop"), "exit 0", "stopping", open)
	check.Mentions(t, u.run("stop", open), "exit 0", "stopping")
	check.Mentions(t, u.run("stop", over), "exit 1", "not stopped", "it is over")
	check.Mentions(t, u.run("stop", "nope"), "exit 1", "no prompt")
}

func TestTheLastReleasesHooksGetOnlyTheEventsThatTheyLack(t *testing.T) {
	u := newLaunchUser(t)
	u.write(localSettings, released("tool-hooks.json"))
	got := u.launch()
	check.Same(t, slices.Collect(maps.Keys(got.settings.Hooks)), []string{"PreToolUse"})
	check.Same(t, got.settings.Hooks["PreToolUse"][0].Hooks[0].Input["tool_use_id"], "") // so it begins no step, which could not end
	check.Mentions(t, got.stderr, "missing or inexact", "init")
	check.Mentions(t, u.run("doctor"), "missing or inexact")

	u.run("init")
	check.Same(t, parseSettings(t, u.read(localSettings)).events(t), hooktool.Events())
	check.Same(t, []any{len(u.launch().settings.Hooks), u.launch("--relay=false").stderr}, []any{0, ""})

	// init does not write the user's own settings, and must not make their events run twice.
	other := u.in("other")
	u.write(filepath.Join(u.home, ".claude/settings.json"), released("tool-hooks.json"))
	check.Mentions(t, other.run("init"), "warning", "missing or inexact")
	var written hostSettings
	check.OK(t, json.Unmarshal([]byte(other.read(localSettings)), &written))
	check.Same(t, written.Hooks, got.settings.Hooks)
}

func TestOnlyAHostThatHasTheInterruptHookGetsIt(t *testing.T) {
	for version, want := range map[string]int{"2.1.357": 0, "2.1.358": 1, "unknown": 0} {
		t.Run(version, func(t *testing.T) {
			u := newUser(t).onPath()
			u.install("claude", `[ "$1" = --version ] && echo `+version+` && exit; printf '%s\n' "$@"; exit 7`)
			check.Same(t, len(u.launch().settings.Hooks["Interrupt"]), want)
			u.run("init")
			check.Same(t, len(parseSettings(t, u.read(localSettings)).Hooks["Interrupt"]), want)
			check.Same(t, len(u.launch().settings.Hooks), 0)
		})
	}
}
