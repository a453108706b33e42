//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func (c *channel) answer(id, text string) {
	c.tool("reply", fmt.Sprintf(`{"prompt_id":%q,"text":%q}`, id, text))
}

func TestHistoryWorksWithAndWithoutAServer(t *testing.T) {
	u := newUser(t)
	check.Same(t, u.run("history", "--json").stdout, "[]\n")
	c := u.start()
	answered, open := c.send("What is 2+3?\n\x1b[2J"), c.send("And then?")
	c.answer(answered, "6")
	c.answer(answered, "I mean 5")
	check.Mentions(t, u.run("history", open), "exit 1", "no answer so far")
	live := u.run("history", "--json").stdout
	check.OK(t, c.Process.Kill())
	c.exitCode()

	var before, after []domain.HistoryEntry
	check.OK(t, json.Unmarshal([]byte(live), &before))
	check.OK(t, json.Unmarshal([]byte(u.run("history", "--json").stdout), &after))
	before[0].Unanswered = "the server stopped before an answer came"
	check.Same(t, after, before)
	check.Mentions(t, u.in("project/src").run("history"), answered, ">  What is 2+3? \\u001b", "<  I mean 5", "!  the server stopped")
	check.Same(t, u.run("history", answered), result{stdout: "6\n\nI mean 5\n"})
	check.Mentions(t, u.run("history", open, "--wait"), "exit 1", "the server stopped")
	check.Mentions(t, u.in("other").run("history", answered), "exit 1", "--dir")

	check.Mentions(t, u.run("history", "--clear"), "exit 0", "is deleted")
	check.Same(t, u.run("history", "--json").stdout, "[]\n")
}

func TestHistoryWaitsForAnAnswerToAnotherProcessesPrompt(t *testing.T) {
	u := newUser(t)
	other, own := u.start(), u.start()
	other.send("Not this one.")
	id := own.send("Ready?")
	own.tool("reply", fmt.Sprintf(`{"prompt_id":%q,"text":"Nearly.","final":false}`, id))
	check.Must(own.History(t.Context(), 1, "")) // now the other server can read of it
	waiting := u.spawn("history", id, "--wait")
	waiting.messages().until("Nearly.")
	own.answer(id, "Ready.")
	check.Same(t, waiting.until(""), "Ready.\n")
	check.Same(t, waiting.exitCode(), 0)
}

func TestNoHistoryStoresNoTextAndStillHoldsAKey(t *testing.T) {
	u := newUser(t)
	prompt := client.Prompt{Text: "confidential", IdempotencyKey: "confidential"}
	first := u.start("--no-history")
	id := check.Must(first.Send(t.Context(), prompt))
	first.answer(id, "confidential")
	check.Mentions(t, u.run("history"), "confidential")
	first.stop()
	found, _ := exec.Command("grep", "-r", "confidential", u.cache("")).CombinedOutput()
	check.Same(t, strings.TrimSpace(string(found)), "")
	check.Same(t, check.Must(u.start("--no-history").Send(t.Context(), prompt)), id)
}

func TestClearingSucceedsWhilePromptsArrive(t *testing.T) {
	u := newUser(t)
	sending, stop := context.WithCancel(t.Context())
	var senders sync.WaitGroup
	for range 2 {
		c := u.start()
		go func() { _, _ = io.Copy(io.Discard, c.lines) }()
		senders.Go(func() {
			for i := 0; sending.Err() == nil && i < 5000; i++ {
				_, _ = c.Send(sending, client.Prompt{Text: "x", IdempotencyKey: fmt.Sprint(c.info.PID, i)})
			}
		})
	}
	defer senders.Wait()
	defer stop()
	for range 10 {
		check.Mentions(t, u.run("history", "--clear"), "exit 0")
	}
}

func TestAKeyOfAPromptThatDiedInTheInboxIsFree(t *testing.T) {
	u := newUser(t)
	fetched, queued := client.Prompt{Text: "fetched", IdempotencyKey: "1"}, client.Prompt{Text: "queued", IdempotencyKey: "2"}
	first := u.start("--inbox")
	fetchedID := check.Must(first.Send(t.Context(), fetched))
	check.Mentions(t, first.tool("inbox", "{}"), fetchedID)
	queuedID := check.Must(first.Send(t.Context(), queued))
	check.Same(t, check.Must(u.start("--inbox").Send(t.Context(), queued)), queuedID)
	check.OK(t, first.Process.Kill())
	first.exitCode()

	second := u.start("--inbox")
	check.Same(t, check.Must(second.Send(t.Context(), fetched)), fetchedID)
	anew := check.Must(second.Send(t.Context(), queued))
	check.Same(t, anew == queuedID, false)
	inbox := second.tool("inbox", "{}")
	check.Same(t, []int{strings.Count(inbox, `"queued"`), strings.Count(inbox, `"fetched"`)}, []int{1, 0})
}
