package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// atTerminal starts a command in the foreground of a terminal of its own, at which the test types and reads.
func (u user) atTerminal(args ...string) process {
	// A test run that was started in the background ignores interrupts, and its children would too.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	keyboard := check.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	check.OK(u.t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number := check.Must(unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN))
	terminal := check.Must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0))
	defer terminal.Close()
	p := process{Cmd: u.command(args...), t: u.t, stdin: keyboard, lines: bufio.NewReader(keyboard)}
	p.Stdin = terminal
	p.Stdout = terminal
	p.Stderr = terminal
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check.OK(u.t, p.Start())
	u.t.Cleanup(func() {
		_ = p.Wait()
		_ = keyboard.Close()
	})
	return p
}

func TestTheChooserComesBeforeThePrompt(t *testing.T) {
	u := newUser(t)
	u.in("api").start()
	web := u.in("web").start()
	asking := u.atTerminal("quick")
	number, _, _ := strings.Cut(strings.TrimSpace(asking.until("/web ")), ")")
	check.Must(io.WriteString(asking.stdin, number+"\n"))
	for shown := ""; !strings.HasSuffix(shown, "Prompt: "); {
		shown += check.Must(asking.lines.ReadString(' '))
	}
	check.Must(io.WriteString(asking.stdin, "typed\n"))
	check.Same(t, asking.exitCode(), 0)
	check.Same(t, web.prompt().Content, "typed")
}

func TestCtrlCUnderRunEndsTheCommandAndSendsNothing(t *testing.T) {
	check.Needs(t, "setsid")
	u := newUser(t).withTools()
	c := u.start()
	// The second leaves the terminal's group, so it gets the signal only if it is passed on.
	for _, script := range []string{"echo ready; exec sleep 60", "exec setsid sh -c 'echo ready; exec sleep 60'"} {
		running := u.atTerminal(runScript(script)...)
		running.until("ready")
		check.Must(io.WriteString(running.stdin, "\x03"))
		check.Same(t, running.exitCode(), 130)
	}
	c.send("the first to arrive")
}

func TestRunDoesNotRepeatASignalThatTheTerminalSends(t *testing.T) {
	u := newUser(t).withTools()
	running := u.atTerminal(runScript("trap 'exit 2' INT; trap 'exit 15' TERM; echo ready; while :; do sleep 0.05; done")...)
	running.until("ready")
	// Only run gets these, so the command sees an interrupt only if run repeats it.
	check.OK(t, running.Process.Signal(syscall.SIGINT))
	check.OK(t, running.Process.Signal(syscall.SIGTERM))
	check.Same(t, running.exitCode(), 15)
}

func TestAWaitAtATerminalShowsTheWorkAndCtrlCSaysHowToStopIt(t *testing.T) {
	u := newUser(t)
	c := u.start()
	asking := u.atTerminal("quick", "--wait", "-m", "Blue.")
	id := c.prompt().ID
	c.work(id)
	asking.until("· Edit a.css")
	asking.until(`✗ Bash Run \u001b[2J tests: failed`)
	check.Must(io.WriteString(asking.stdin, "\x03"))
	check.Mentions(t, asking.until("still stands"), "stop "+id)
	asking.exitCode()
	check.Same(t, asking.ProcessState.Sys().(syscall.WaitStatus).Signal(), syscall.SIGINT)

	waiting := u.atTerminal("history", id, "--wait")
	waiting.until("· Edit a.css")
	c.hook("Stop", `"last_assistant_message":"Done."`)
	for _, line := range []string{"changed a.css  +1 -1", "More may have changed", "Done."} {
		waiting.until(line)
	}
}

func TestQuickAsksClaudesQuestionOnATerminalAndPrintsItElsewhere(t *testing.T) {
	u := newUser(t)
	c := u.start()
	ask := func() string {
		id := c.prompt().ID
		c.beginTurn(id)
		c.say(`"id":"dialog","method":"tools/call","params":{"name":"hook","arguments":{"prompt_id":"` + id + `","hook_event_name":"PermissionRequest","tool_name":"AskUserQuestion",` +
			`"tool_input":{"questions":[{"question":"Which?","multiSelect":true,"options":[{"label":"Green"},{"label":"Black"}]},{"question":"Why?","options":[]}]}}}`)
		return id
	}
	asking := u.atTerminal("quick", "--wait", "-m", "Add a tea.")
	id := ask()
	asking.until("2) Black")
	check.Must(io.WriteString(asking.stdin, "\n2, 1\n7 days\n"))
	check.Mentions(t, c.until(`"id":"dialog"`), `\"Which?\":\"Black, Green\"`, `\"Why?\":\"7 days\"`)
	c.hookIn(id, "Stop", `"last_assistant_message":"Added."`)
	check.Same(t, asking.exitCode(), 0)

	piped := u.spawn("quick", "--wait", "-m", "Add another.")
	id = ask()
	piped.messages().until("Claude asks: Which?")
	c.endTurn(id, "Added.")
	check.Same(t, piped.exitCode(), 0)
}
