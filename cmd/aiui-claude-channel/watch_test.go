//go:build unix

package main

import (
	"bufio"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// messages returns the process with until reading its stderr.
func (p process) messages() process {
	p.lines = bufio.NewReader(p.stderr)
	return p
}

func TestWatchCopiesEveryByteAndSendsTheRestAtTheEnd(t *testing.T) {
	u := newUser(t)
	log := "ok \xff\r\n" + strings.Repeat("\x1b[31mERROR\x1b[0m no cart\n    at total\n", 30) + "ERROR unfinished"
	args := []string{"watch", "--match", "ERROR", "--quiet", "1h", "--every", "1h", "Look."}
	check.Mentions(t, u.pipe(log, args...), "exit 1", "31 matching lines could not be sent")
	check.Mentions(t, u.pipe("fine\n", args...), "exit 0")

	c := u.start()
	got := u.pipe(log, args...)
	check.Same(t, got.code, 0)
	check.Same(t, got.stdout, log)
	instruction, data := splitPrompt(t, c.prompt().Content)
	check.Same(t, instruction, "Look.")
	check.Same(t, data, "[30 times] ERROR no cart\n    at total\nERROR unfinished")
	for _, flags := range [][]string{{"--match", "("}, {"--every", "0s"}, {"--before", "51"}, {"--again", "-1s"}, {"second"}} {
		check.Mentions(t, u.run(append([]string{"watch", "Look."}, flags...)...), "exit 2")
	}
}

func TestWatchKeepsLinesForASessionAndFollowsItsRestart(t *testing.T) {
	u := newUser(t)
	other := u.in("other").start()
	watching := u.spawn("watch", "--quiet", "0s", "--every", "1ms", "Look.")
	messages := watching.messages()
	messages.until("lines are kept")
	for _, line := range []string{"before the first session", "between two"} {
		check.Must(io.WriteString(watching.stdin, line+"\n"))
		watching.until(line)
		c := u.start("--port", "0")
		_, data := splitPrompt(t, c.prompt().Content)
		check.Same(t, data, line)
		messages.until("written to")
		c.stop()
	}
	check.OK(t, watching.stdin.Close())
	check.Same(t, watching.exitCode(), 0)
	other.send("the first to arrive")
}

func TestWatchSendsAtMostOnceInEvery(t *testing.T) {
	u := newUser(t)
	c := u.start()
	watching := u.spawn("watch", "--quiet", "0s", "--every", "1h", "Look.")
	check.Must(io.WriteString(watching.stdin, "first\n"))
	check.Mentions(t, c.prompt().Content, "first")
	check.Must(io.WriteString(watching.stdin, "second\n"))
	watching.until("second")
	c.send("the next to arrive")
	check.Must(io.WriteString(watching.stdin, "third\n"))
	check.OK(t, watching.stdin.Close())
	check.Mentions(t, c.prompt().Content, "second\nthird")
	check.Same(t, watching.exitCode(), 0)
}

func TestWatchEndsWhenItsReaderLeavesOrASignalComes(t *testing.T) {
	u := newUser(t)
	c := u.start()
	interrupted := u.spawn("watch", "--quiet", "1h", "--every", "1h", "Look.")
	for _, line := range []string{"never sent", "nor this"} {
		check.Must(io.WriteString(interrupted.stdin, line+"\n"))
		interrupted.until(line)
	}
	check.OK(t, interrupted.Process.Signal(syscall.SIGTERM))
	interrupted.messages().until("not sent")
	check.Same(t, interrupted.exitCode(), 143)

	unread := u.spawn("watch", "--quiet", "1h", "--every", "1h", "Look.")
	check.OK(t, unread.stdout.Close())
	unread.keepWriting("last words\n")
	check.Mentions(t, c.prompt().Content, "last words")
	unread.messages().until("stdout cannot be written")
	check.Same(t, unread.exitCode(), 1)
}

// keepWriting repeats text until the process has gone. Once may not be enough,
// since another test's fork can hold a closed pipe open for a moment.
func (p process) keepWriting(text string) {
	var err error
	for err == nil {
		_, err = io.WriteString(p.stdin, text)
	}
}

func TestWatchMasksWhatItSendsAndHoldsBackWhatItHasSent(t *testing.T) {
	u := newUser(t).with("PAY_API_KEY=plum-otter-4417")
	c := u.start()
	const log = "GET /pay\nERROR key plum-otter-4417 refused\n"
	watching := u.spawn("watch", "--match", "ERROR", "--before", "1", "--again", "1h", "--quiet", "0s", "--every", "1ms", "Look.")
	check.Must(io.WriteString(watching.stdin, log))
	watching.until("plum-otter-4417")
	_, data := splitPrompt(t, c.prompt().Content)
	check.Same(t, data, "[before] GET /pay\nERROR key ••• refused")

	check.Must(io.WriteString(watching.stdin, log+log+"ERROR disk full\n"))
	content := c.prompt().Content
	_, data = splitPrompt(t, content)
	check.Same(t, data, "ERROR disk full")
	check.Mentions(t, content, "held back: 2 matching lines")
	messages := watching.messages()
	messages.until("masked 1 value")
	messages.until("written to")
	messages.until("written to")

	c.stop()
	check.Must(io.WriteString(watching.stdin, log))
	check.OK(t, watching.stdin.Close())
	messages.until("held back 1 matching line")
	check.Same(t, watching.exitCode(), 0)

	c = u.start()
	check.Same(t, u.pipe(log, "watch", "--no-mask", "Look.").code, 0)
	check.Mentions(t, c.prompt().Content, log)
}

func TestWatchGathersWhileItsPromptWaitsOrRunsAndPrintsTheAnswers(t *testing.T) {
	u := newUser(t).with("AIUI_HOOKS=1")
	c := u.start()
	busy := c.send("something else")
	c.beginTurn(busy)
	watching := u.spawn("watch", "--quiet", "0s", "--every", "1ms", "Look.")
	messages := watching.messages()
	log := func(line string) {
		check.Must(io.WriteString(watching.stdin, line+"\n"))
		watching.until(line)
	}
	log("first")
	messages.until("queued for")
	log("second")
	c.endTurn(busy, "Done.")
	first := c.prompt()
	check.Same(t, first.Meta["reply"], "expected")
	c.beginTurn(first.ID)
	c.answer(first.ID, "A missing import.")
	messages.until("A missing import.")
	log("first") // --again holds it back
	log("third")
	check.Same(t, check.Must(c.Health(t.Context())).Delivery.Queued, 0)
	c.endTurn(first.ID, "Done.")
	next := c.prompt()
	_, data := splitPrompt(t, next.Content)
	check.Same(t, data, "second\nthird")

	c.beginTurn(next.ID)
	log("the rest")
	check.OK(t, watching.stdin.Close())
	check.Same(t, watching.exitCode(), 0)
	c.endTurn(next.ID, "Done.")
	check.Mentions(t, c.prompt().Content, "the rest")
}
