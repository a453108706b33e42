//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestTheServerLearnsOfTheHooksAtItsStart(t *testing.T) {
	u := newUser(t).onPath()
	hasHooks := func(u user) bool {
		c := u.start()
		defer c.stop()
		return check.Must(c.Health(t.Context())).Delivery.Hooks
	}
	check.Same(t, []bool{hasHooks(u), hasHooks(u.with("AIUI_HOOKS=1"))}, []bool{false, true})
	u.run("init")
	check.Same(t, []bool{hasHooks(u), hasHooks(u.with("AIUI_HOOKS=0"))}, []bool{true, false})
	teammate := u.in("clone")
	teammate.write(".mcp.json", u.read(".mcp.json"))
	check.Same(t, hasHooks(teammate), false)
	u.installPlugin(todaysPluginHooks())
	check.Same(t, hasHooks(teammate), true)
	teammate.write(localSettings, `{"disableAllHooks":true}`)
	check.Same(t, hasHooks(teammate), false)
}

func TestASenderLearnsWhyAnIdleSessionTakesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		environment, command []string
		cause                string
	}{
		"the flag":     {nil, []string{"quick", "x"}, "without the flag"},
		"the provider": {[]string{"CLAUDE_CODE_USE_BEDROCK=1"}, []string{"quick", "--ws", "x"}, "(CLAUDE_CODE_USE_BEDROCK) has no channels"},
		"telemetry":    {[]string{"DISABLE_TELEMETRY=1", "AIUI_RELAY=off"}, []string{"quick", "--wait", "x"}, "telemetry is (DISABLE_TELEMETRY). The relay works without channels, but is switched off"},
		"a new server": {[]string{"AIUI_RELAY=aiui"}, []string{"watch", "x"}, "/mcp reconnect aiui"},
		"a subfolder":  {nil, []string{"run", "x", "--", "/bin/sh", "-c", "exit 1"}, "does not load it in a subfolder"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.write(".git/HEAD", "")
			u.run("init", fmt.Sprint("--relay=", name == "a subfolder"))
			u = u.in("project/sub")
			u.env = c.environment
			u.start()
			check.Mentions(t, u.pipe("a line\n", c.command...), "exit 1", "has not taken the prompt from the channel", c.cause)
		})
	}
}

func TestAQueuedPromptDiesWithItsServer(t *testing.T) {
	for _, flag := range []string{"--private=false", "--private", "--inbox"} {
		t.Run(flag, func(t *testing.T) {
			u := newUser(t).with("AIUI_HOOKS=1")
			c := u.start(flag)
			c.hook("UserPromptSubmit", `"prompt":"typed"`)
			send := func(flags ...string) (outcome struct{ ID, Status string }) {
				check.OK(t, json.Unmarshal([]byte(u.run(append([]string{"quick", "--json", "-m", "Deploy."}, flags...)...).stdout), &outcome))
				return outcome
			}
			joined, queued := send("--now"), send("--idempotency-key", "k")
			check.Same(t, []string{queued.Status, send("--idempotency-key", "k").ID}, []string{"queued", queued.ID})
			check.OK(t, c.Process.Kill())
			c.exitCode()

			check.Mentions(t, u.run("history", queued.ID, "--json"), `"status":"not-sent"`, "while this was queued")
			check.Mentions(t, u.run("history", joined.ID), "exit 1", "the server stopped")
			u.start(flag).hook("UserPromptSubmit", `"prompt":"typed"`)
			check.Same(t, send("--idempotency-key", "k").ID == queued.ID, false)
		})
	}
}

func TestStopTakesTheRunningPromptAndThenTheLastOneQueued(t *testing.T) {
	u := newUser(t)
	c := u.start()
	c.submit(c.send("Drop the table."))
	running := check.Must(c.Send(t.Context(), client.Prompt{Text: "And its index.", Now: true}))
	c.submit(c.prompt().ID)
	c.answer(running, "On it.")
	check.Mentions(t, u.run("quick", "-m", "A watcher's."), "exit 0", "queued for", "Claude is busy")
	check.Mentions(t, u.run("quick", "-m", "The last."), "behind 1 more")
	check.Mentions(t, u.run("stop"), "exit 0", `stopping: Claude gets no further tool for `+running+` ("And its index.")`, "also ends", "Drop the table.")
	c.hook("StopFailure", `"error":"overloaded"`)
	check.Mentions(t, u.run("stop"), "exit 0", "withdrawn", "The last.")
}

func TestClaudeAndInitLoadTheRelay(t *testing.T) {
	u := newLaunchUser(t)
	u.install("claude", `[ "$1" = --version ] && echo "${VERSION:-2.1.287}" && exit; echo "hooks=$AIUI_HOOKS relay=$AIUI_RELAY" >&2; printf '%s\n' "$@"; exit 7`)
	got := u.with("AIUI_RELAY=off").launch()
	check.Mentions(t, got.stderr, "relay is loaded", "hooks=1 relay=aiui")
	check.Mentions(t, u.read(filepath.Join(got.relay, "hooks/register.js")), "export function register")
	for flag, want := range map[string]string{
		"--relay=false": "hooks=1 relay=off", "--inbox": "hooks=1 relay=off", "-p": "relay=off", "--bare": "hooks=0", `--settings={"disableAllHooks":true}`: "hooks=0",
	} {
		got := u.launch(flag)
		check.Same(t, got.relay, "")
		check.Mentions(t, got.stderr, want)
	}
	check.Mentions(t, u.with("VERSION=2.1.286").launch().stderr, "the relay needs Claude Code 2.1.287")

	check.Mentions(t, u.run("init"), "exit 0", "plain `claude` takes prompts")
	check.Same(t, u.read(".claude/skills/aiui-relay/.gitignore"), "*\n")
	check.Mentions(t, u.run("init", "--relay=false"), "exit 0", "relay is removed")
	check.Same(t, u.list(".claude"), []string{"settings.local.json"})
	check.Same(t, parseServer(t, u.read(".mcp.json")).Args, []string{"mcp"})

	plugged := u.in("plugged")
	plugged.installPlugin(todaysPluginHooks())
	check.Mentions(t, plugged.launch().stderr, "relay=plugin:aiui:aiui")
}
