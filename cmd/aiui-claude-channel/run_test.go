//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// withTools gives a user the system's programs.
func (u user) withTools() user { return u.with("PATH=" + os.Getenv("PATH")) }

// runScript returns the arguments that run a shell script under the run command.
func runScript(script string, flags ...string) []string {
	return slices.Concat([]string{"run"}, flags, []string{"Fix it.", "--", "sh", "-c", script})
}

func TestRunPassesAllThroughAndSendsOnlyAFailure(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	check.Same(t, u.pipe("in\n", runScript("cat; echo err >&2")...), result{0, "in\n", "err\n"})
	check.Same(t, u.run("run", "Fix it.", "--", "echo", "$HOME", "--help"), result{0, "$HOME --help\n", ""})

	const script = `printf '\033[31mone\r\n'; echo two >&2; echo three; exit 3`
	var both bytes.Buffer
	command := u.command(runScript(script)...)
	command.Stdout = &both
	command.Stderr = &both
	_ = command.Run()
	check.Same(t, command.ProcessState.ExitCode(), 3)
	check.Mentions(t, both.String(), "\x1b[31mone\r\ntwo\nthree\nprompt ")
	content := c.prompt().Content
	instruction, data := splitPrompt(t, content)
	check.Same(t, instruction, "Fix it.")
	check.Same(t, data, u.dir+"$ sh -c "+strconv.Quote(script)+"\none\ntwo\nthree")
	check.Mentions(t, content, "exit code 3")

	check.Same(t, u.run(runScript("kill -KILL $$")...).code, 137)
	check.Mentions(t, c.prompt().Content, "exit code 137 (signal: killed)")
}

func TestRunSendsTheEndsOfAHugeOutput(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	got := u.run(runScript("echo $((6*7))th; yes 'é and so on' | head -n 700000; echo $((7*8))th; exit 1")...)
	check.Same(t, len(got.stdout), 700000*len("é and so on\n")+10)
	prompt := c.prompt()
	check.Mentions(t, prompt.Content, "\n42th\n", "left out", "\n56th\n")
	check.Same(t, len(prompt.Content) < 40<<10, true)
	attached := u.read(prompt.Meta["file_path"])
	check.Mentions(t, attached, "42th\n", "bytes were not kept", "\n56th\n")
	check.Same(t, len(attached) < 5<<20, true)
}

func TestRunKeepsTheExitCodeWhenNothingIsSent(t *testing.T) {
	u := newUser(t).withTools()
	check.Mentions(t, u.run(runScript("exit 4")...), "exit 4", "warning", "no channel server")
	c := u.start()
	outside := u.in("other")
	check.Mentions(t, outside.run(runScript("exit 4")...), "exit 4", "warning", "no session runs in")
	check.Mentions(t, u.run("run", "Fix it.", "--", "no-such-program"), "exit 127", "no-such-program")
	check.Mentions(t, u.run("run", "Fix it.", "--", "go test ./..."), "exit 127", "Leave out its quotes")
	u.write("notes", "")
	check.Mentions(t, u.run("run", "Fix it.", "--", "./notes"), "exit 126", "permission denied")
	for _, args := range [][]string{{"run", "Fix it.", "true"}, {"run", "Fix it.", "--"}, {"run", "--", "true"}} {
		check.Mentions(t, u.run(args...), "exit 2")
	}
	c.send("the first to arrive")
	check.Mentions(t, outside.run("run", "--tag", "project", "Named.", "--", "false"), "exit 1", "written to")
	check.Mentions(t, c.prompt().Content, "Named.")
}

func TestRunPassesSignalsOnAndSendsNothingForThem(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	for script, want := range map[string]int{"echo ready; exec cat": 143, "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done": 9} {
		running := u.spawn(runScript(script)...)
		running.until("ready")
		check.OK(t, running.Process.Signal(syscall.SIGTERM))
		check.Same(t, running.exitCode(), want)
	}
	unread := u.spawn("run", "Fix it.", "--", "yes")
	check.OK(t, unread.stdout.Close())
	check.Same(t, unread.exitCode(), 141)
	c.send("the first to arrive")
}

func TestABackgroundProcessOutlivesRunAndKeepsItsOutput(t *testing.T) {
	u := newUser(t).withTools()
	input, typed, err := os.Pipe()
	check.OK(t, err)
	shown, output, err := os.Pipe()
	check.OK(t, err)
	defer shown.Close()
	command := u.command(runScript(`exec 3<&0; (read line <&3; echo $line; echo $line >&2; echo alive) & echo started`)...)
	command.Stdin, command.Stdout, command.Stderr = input, output, output
	check.OK(t, command.Run())
	check.Must(typed.WriteString("later\n"))
	check.OK(t, errors.Join(input.Close(), typed.Close(), output.Close()))
	check.Same(t, string(check.Must(io.ReadAll(shown))), "started\nlater\nlater\nalive\n")
}

func TestRunSendsTheExcerptIfTheOutputCannotBeAttached(t *testing.T) {
	u := newUser(t).withTools()
	u.write(".aiui-cache", "a file, where the folder should be")
	c := u.start()
	got := u.run(runScript("echo $((6*7))th; yes and so on | head -n 700000; echo $((7*8))th; exit 3")...)
	check.Same(t, got.code, 3)
	check.Mentions(t, got.stderr, "cannot be attached", "written to")
	prompt := c.prompt()
	check.Mentions(t, prompt.Content, "\n42th\n", "could not be attached", "\n56th\n")
	check.Same(t, strings.Contains(prompt.Content, "attached file") || prompt.Meta["file_path"] != "", false)
}

func TestRunMasksAllThatItSendsAndNothingThatItPassesOn(t *testing.T) {
	const secret = "plum-otter-4417"
	u := newUser(t).withTools().with("PAY_API_KEY=" + secret)
	c := u.start()
	// The output is long enough to lose its middle, and both cuts go through a secret.
	args := []string{"Use " + secret + ".", "--meta", "note=" + secret, "--", "sh", "-c", `yes "$0" | head -n 300001; echo end; exit 1`, "(" + secret + ")"}
	got := u.run(append([]string{"run"}, args...)...)
	check.Same(t, strings.Count(got.stdout, secret), 300001)
	prompt := c.prompt()
	sent := fmt.Sprint(prompt.Content, prompt.Meta, u.read(prompt.Meta["file_path"]))
	check.Mentions(t, sent, "Use •••.", "note:•••", `exit 1" (•••)`, "(•••)\n[… ", "not kept …]\n(•••)\n")
	check.Same(t, strings.Contains(sent, "plum") || strings.Contains(sent, "-4417)"), false)

	u.run(append([]string{"run", "--no-mask"}, args...)...)
	prompt = c.prompt()
	check.Mentions(t, fmt.Sprint(prompt.Content, prompt.Meta), "Use "+secret, "note:"+secret, "\n("+secret+")\n")
	check.Mentions(t, u.run(runScript("echo $PAY_API_KEY $PAY_API_KEY; exit 1")...).stderr, "masked 2 values")
}
