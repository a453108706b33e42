//go:build linux

package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// readmeCommand returns the first command line in the README that begins with some words.
func readmeCommand(words string) string {
	readme := string(check.Must(os.ReadFile("../README.md")))
	return regexp.MustCompile(`(?m)^` + words + `[^#\n]*`).FindString(readme)
}

func TestTheReadmesCommandsGetTheModelsAnswer(t *testing.T) {
	u := newUser(t)
	u.start(readmeCommand(program + " claude"))
	check.Same(t, u.run(readmeCommand(program+" quick --wait")), "nothing")
	u.untilModelHears("The aiui-relay plugin sent a message")
	check.Mentions(t, u.run(program+" list"), "relay")
	check.Mentions(t, u.run(program+" doctor"), "prompts go by the relay")

	var ids, answers []string
	for _, word := range []string{"one", "two", "three"} {
		ids = append(ids, u.send(client.Prompt{Text: "say " + word}))
	}
	for _, id := range ids {
		answers = append(answers, u.outcome(id))
	}
	check.Same(t, answers, []string{"one", "two", "three"})

	const odd = "if a < b && c { \"</channel>\" } // é 😀"
	check.Same(t, u.outcome(u.send(client.Prompt{Text: strings.Repeat("long ", 100_000) + odd + "\nsay whole"})), "whole")
	u.untilModelHears(strings.Replace(odd, "</", `<\/`, 1))
}

func TestAfterInitPlainClaudeTakesPromptsUnlessItOnlyPrints(t *testing.T) {
	u := newUser(t)
	u.write(".claude/settings.local.json", `{"enabledMcpjsonServers":["aiui"]}`)
	u.run("git init -q && " + program + " init --private")
	u.write("ask", "#!/bin/sh\n"+program+" quick -m 'say intruder'")
	check.Same(t, u.run("claude -p 'run ask'"), "ran")
	heard, _ := u.model.state()
	check.Same(t, strings.Contains(heard, "say intruder"), false)

	u.start("claude")
	check.Same(t, u.ask("say plain"), "plain")
	check.Same(t, strings.Contains(u.run("git status --short --untracked-files"), "skills"), false)
}

func TestAStopEndsTheTurnAtOnceAndEscHoldsTheQueue(t *testing.T) {
	u := newUser(t)
	u.write("slow", "#!/bin/sh\ntouch began; until [ -e end ]; do sleep 0.1; done")
	u.start(program + " claude")
	stopped, next := u.send(client.Prompt{Text: "run slow"}), u.send(client.Prompt{Text: "say next"})
	u.until("the command runs", func() bool { return u.run("ls began") == "began" })
	check.Mentions(t, u.run(program+" stop"), stopped, `"run slow"`, "ends now")
	check.Mentions(t, u.outcome(stopped), "stopped on request", "goes on in the background")
	check.Same(t, u.outcome(next), "next")
	u.untilModelHears("withdrawn the aiui prompt with prompt_id " + stopped)

	interrupted, held := u.send(client.Prompt{Text: "hang"}), u.send(client.Prompt{Text: "say held"})
	u.untilModelHears("\nhang\n")
	u.terminal("send-keys Escape")
	check.Mentions(t, u.outcome(interrupted), "interrupted")
	u.until("the relay reports the Esc", func() bool {
		return strings.Contains(check.Must(u.server().Receipt(t.Context(), held)).Waiting, "takes nothing from the relay")
	})
	check.Mentions(t, u.server().SendNow(t.Context(), held), "until you have typed")
	u.enter("/clear")
	check.Same(t, u.outcome(held), "held")
}

func TestAPushThatTurnsUpLateDoesNotReachTheModelAgain(t *testing.T) {
	u := newUser(t)
	u.start(program + " claude")
	id := u.send(client.Prompt{Text: "say once"})
	check.Same(t, u.outcome(id), "once")
	u.enter(`<channel source="aiui" prompt_id="` + id + `">second copy</channel>`) // no push can arrive here, so this stands in for one
	u.until("the channel is the way again", func() bool { return check.Must(u.server().Health(t.Context())).Delivery.Way == domain.WayChannel })
	check.Same(t, u.ask("say later"), "later")
	heard, _ := u.model.state()
	check.Same(t, strings.Contains(heard, "second copy"), false)
}

func TestASenderLearnsThatAKilledServerMustBeReconnected(t *testing.T) {
	u := newUser(t)
	u.start(program + " claude")
	check.Same(t, u.ask("say before"), "before")
	killed := u.servers()[0].PID
	check.OK(t, syscall.Kill(killed, syscall.SIGKILL))
	u.until("the client starts another", func() bool {
		return slices.ContainsFunc(u.servers(), func(server domain.ServerInfo) bool { return server.PID != killed })
	})
	// The client may take the new server on by itself.
	if said := u.ask("say after"); said != "after" {
		check.Mentions(t, said, "/mcp reconnect aiui")
		u.enter("/mcp reconnect aiui")
		u.until("prompts get in again", func() bool { return u.ask("say after") == "after" })
	}
}

func TestWithApprovalsTheModelCannotReadTheKey(t *testing.T) {
	u := newUser(t)
	u.start(program + " claude --approvals")
	key := filepath.Join(u.home, ".cache", "aiui", "keys", "approve")
	check.Mentions(t, u.ask("read "+key), "denied")
	u.write("note", "walnut")
	check.Mentions(t, u.ask("read "+filepath.Join(u.dir, "note")), "walnut")
}
