//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// answerNext replies to the next prompt, after doing what the model would have done.
func (c *channel) answerNext(text string, work ...func()) domain.Prompt {
	prompt := c.prompt()
	for _, each := range work {
		each()
	}
	c.answer(prompt.ID, text)
	return prompt
}

func TestRunWaitPrintsTheAnswerAndRunsOnce(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	done := u.background(runScript("echo ran; exit 3", "--wait")...)
	prompt := c.answerNext("It is 100% the cart.")
	check.Same(t, prompt.Meta["reply"], "expected")
	check.Same(t, strings.Contains(prompt.Content, "attempt"), false)
	got := <-done
	check.Same(t, result{code: got.code, stdout: got.stdout}, result{code: 3, stdout: "ran\n"})
	check.Mentions(t, got.stderr, "\nIt is 100% the cart.\n")
}

func TestRunAttemptsEndWithAPassOrTheLastAttempt(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	const script = `echo ran >>runs; test -e fixed || exit $(wc -l <runs)`
	done := u.background(runScript(script, "--attempts", "2")...)
	check.Mentions(t, c.answerNext("Try now.").Content, "exit code 1", "attempt 1 of 2")
	check.Mentions(t, c.answerNext("Or now.").Content, "exit code 2", "attempt 2 of 2")
	check.Mentions(t, <-done, "exit 3", "Try now.", "Or now.", "still fails after attempt 2 of 2")
	c.send("the next to arrive")

	done = u.background(runScript(script, "--attempts", "20")...)
	c.answerNext("Fixed.", func() { u.write("fixed", "") })
	check.Same(t, (<-done).code, 0)
	check.Same(t, strings.Count(u.read("runs"), "ran"), 5)
	c.send("the next to arrive")
}

func TestRunAttemptsEndOnceClaudeUsesNoToolAndTheFailureStays(t *testing.T) {
	u := newUser(t).withTools().with("AIUI_HOOKS=1")
	c := u.start()
	u.write("failure", "no cart\n")
	running := u.spawn(runScript(`cat failure; echo >>runs; echo FAIL 0.$(wc -l <runs | tr -d ' ')s; exit 7`, "--attempts", "9")...)
	messages := running.messages()
	turn := func(act func(id string)) {
		id := c.prompt().ID
		c.beginTurn(id)
		act(id)
		c.endTurn(id, "I cannot fix this.")
	}
	turn(func(id string) {
		c.answer(id, "Let me see.")
		messages.until("running the command again")
		c.hookIn(id, "PreToolUse", `"tool_name":"Read","tool_use_id":"1"`)
	})
	turn(func(string) { u.write("failure", "no database\n") })
	turn(func(id string) { c.hookIn(id, "PreToolUse", `"tool_name":"ToolSearch","tool_use_id":"2"`) })
	messages.until("used no tool for attempt 3")
	check.Same(t, running.exitCode(), 7)
	c.send("the next to arrive")
}

func TestRunAttemptsEndAtOnceWithNoAnswer(t *testing.T) {
	u := newUser(t).withTools()
	ranOnce := func(got result, says string) {
		t.Helper()
		check.Same(t, result{code: got.code, stdout: got.stdout}, result{code: 3, stdout: "ran\n"})
		check.Mentions(t, got.stderr, says)
	}
	const script = "echo ran; exit 3"
	ranOnce(u.run(runScript(script, "--attempts", "5")...), "was not sent")

	c := u.start()
	ranOnce(u.run(runScript(script, "--attempts", "5", "--timeout", "50ms")...), "no answer came")
	c.prompt()
	done := u.background(runScript(script, "--attempts", "5")...)
	c.prompt()
	c.stop()
	ranOnce(<-done, "warning")
}

func TestRunAttemptsReadAFileAgainAndWarnOfAPipe(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	u.write("input", "line\n")
	input := check.Must(os.Open(u.path("input")))
	defer input.Close()
	for stdin, want := range map[io.Reader]string{input: "line\nline\n", strings.NewReader("line\n"): "line\n"} {
		var stdout, stderr bytes.Buffer
		command := u.command(runScript("cat; exit 1", "--attempts", "1")...)
		command.Stdin, command.Stdout, command.Stderr = stdin, &stdout, &stderr
		check.OK(t, command.Start())
		c.answerNext("Try now.")
		_ = command.Wait()
		check.Same(t, stdout.String(), want)
		check.Same(t, strings.Contains(stderr.String(), "stdin is a pipe"), stdin != input)
	}
}

func TestRunRefusesLimitsThatCannotWork(t *testing.T) {
	u := newUser(t).withTools()
	for _, flags := range []string{"--attempts 0", "--attempts 21", "--timeout 0s --wait", "--timeout 1m", "--command-timeout 0s"} {
		got := u.run(runScript("echo ran", strings.Fields(flags)...)...)
		check.Same(t, result{code: got.code, stdout: got.stdout}, result{code: 2})
		check.Mentions(t, got.stderr, strings.Fields(flags)[0])
	}
}

// awaitNoWriter returns once every process that opened the named pipe has gone.
func awaitNoWriter(t *testing.T, path string) <-chan struct{} {
	check.OK(t, syscall.Mkfifo(path, 0o600))
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		check.Must(os.ReadFile(path))
	}()
	return gone
}

func TestRunEndsAHungCommandAndItsChildren(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	for name, script := range map[string]string{
		"obedient":        "sleep 3600 & sleep 3600",
		"deaf":            "trap '' TERM; sleep 3600 & sleep 3600",
		"with deaf child": "(trap '' TERM; sleep 3600) & trap 'exit 0' TERM; wait",
	} {
		gone := awaitNoWriter(t, u.path(name))
		got := u.run(runScript(fmt.Sprintf("exec 3>%q; echo $((6*7))th; %s", name, script), "--command-timeout", "2s")...)
		check.Mentions(t, got, "exit 124", "42th", "ended after 2s")
		check.Mentions(t, c.prompt().Content, "still running after 2s", "\n42th")
		<-gone
	}
	check.Same(t, u.pipe("in\n", runScript("cat", "--command-timeout", "1h")...), result{0, "in\n", ""})
}

func TestOnlyACommandWithATimeoutHasItsOwnGroup(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	const leadsAGroup = `kill -0 -$$`
	check.Same(t, u.run(runScript(leadsAGroup, "--command-timeout", "1h")...).code, 0)
	check.Same(t, u.run(runScript("! "+leadsAGroup)...).code, 0)

	gone := awaitNoWriter(t, u.path("held"))
	running := u.spawn(runScript("exec 3>held; sleep 3600 & echo ready; wait", "--command-timeout", "1h")...)
	running.until("ready")
	check.OK(t, running.Process.Signal(syscall.SIGTERM))
	check.Same(t, running.exitCode(), 143)
	<-gone
	c.send("the first to arrive")
}

func TestRunAttemptsWorkInEveryModeAndEndWithAKilledServer(t *testing.T) {
	u := newUser(t).withTools()
	for _, mode := range []string{"--private", "--no-history", "--inbox"} {
		c := u.start(mode)
		running := u.spawn(runScript("exit 3", "--attempts", "5")...)
		messages := running.messages()
		id := strings.Fields(messages.until(u.dir))[1]
		if mode == "--inbox" {
			check.Mentions(t, c.tool("inbox", "{}"), id, "attempt 1 of 5")
		}
		c.answer(id, "Try now.")
		messages.until("Try now.")
		messages.until(u.dir)
		check.OK(t, c.Process.Kill())
		messages.until("no answer came")
		check.Same(t, running.exitCode(), 3)
		c.exitCode()
	}
}
