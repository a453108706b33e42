//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const attachmentsFolder = ".aiui-cache/attachments"

// longPrompt is too long to push whole, so the server stores it as a file.
var longPrompt = client.Prompt{Text: strings.Repeat("walnut ", 100_000)}

func (c *channel) sendLong() string {
	pushed := make(chan struct{})
	go func() { // the push is longer than the pipe holds
		defer close(pushed)
		c.prompt()
	}()
	defer func() { <-pushed }()
	return check.Must(c.Send(c.t.Context(), longPrompt))
}

func TestClearingRemovesFilesOnceTheirPromptsAreOver(t *testing.T) {
	for _, byAnotherServer := range []bool{false, true} {
		t.Run(fmt.Sprint("by another server=", byAnotherServer), func(t *testing.T) {
			u := newUser(t)
			ended := u.start()
			ended.sendLong()
			ended.stop()
			u.write(attachmentsFolder+"/mine.txt", "")
			c := u.start()
			c.hookIn("earlier", "Stop", `"last_assistant_message":"Done."`)
			running := c.sendLong()
			c.submit(running)
			queued := check.Must(c.Send(t.Context(), longPrompt))
			check.Must(c.History(t.Context(), 1, "")) // listing writes the history out
			check.Same(t, len(u.list(attachmentsFolder)), 4)

			if byAnotherServer {
				check.OK(t, u.start().ClearHistory(t.Context()))
			} else {
				check.Mentions(t, u.run("history", "--clear"), "exit 0", "files")
			}
			check.Same(t, len(u.list(attachmentsFolder)), 3)
			check.Must(c.Stop(t.Context(), queued))
			check.Same(t, len(u.list(attachmentsFolder)), 2)
			c.hook("Stop", `"last_assistant_message":"Done."`)
			check.Same(t, u.list(attachmentsFolder), []string{"mine.txt"})
		})
	}
}

func TestAnOpenServerLeavesThePrivateHistorysFiles(t *testing.T) {
	u := newUser(t)
	private := u.start("--private")
	private.Client = private.WithKey(u.key("send"))
	private.sendLong()
	private.stop()
	check.OK(t, u.start().ClearHistory(t.Context()))
	check.Same(t, len(u.list(attachmentsFolder)), 1)
}

func TestAServerWithNoHistoryLeavesNoFiles(t *testing.T) {
	u := newUser(t)
	kept := u.start()
	kept.sendLong()
	for _, killed := range []bool{false, true} {
		c := u.start("--no-history")
		c.sendLong()
		check.Same(t, len(u.list(attachmentsFolder)), 2)
		if killed {
			check.OK(t, c.Process.Kill())
			c.exitCode()
			c = u.start()
		}
		c.stop()
		check.Same(t, len(u.list(attachmentsFolder)), 1)
	}
}

func TestADeletedWorktreesHistoryCanBeCleared(t *testing.T) {
	u := newUser(t)
	worktree := u.in("project/fix")
	for _, c := range []*channel{u.start(), worktree.start()} {
		c.send("walnut")
		c.stop()
	}
	check.OK(t, os.RemoveAll(worktree.dir))
	check.Mentions(t, u.run("history", "--dir", "fix"), "exit 0", "walnut")
	check.Mentions(t, u.run("history", "--clear", "--dir", "fix"), "exit 0", worktree.dir)
	check.Mentions(t, u.run("history", "--clear", "--dir", "fix"), "exit 1", "no history is kept")
	check.Mentions(t, u.run("history"), "walnut")
}
