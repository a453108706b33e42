//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestTheLogFollowsAPromptFromItsKeyToItsSendersGivingUp(t *testing.T) {
	u := newUser(t)
	c := u.start()
	other := c.send("another")
	ask := []string{"quick", "--idempotency-key", "build-12", "--meta", "run=confidential", "--meta", "job=lint", "--wait", "-m", "Why?"}
	check.Mentions(t, u.run(append(ask, "--timeout", "50ms")...), "exit 1", "no answer")
	id := c.prompt().ID

	following := u.spawn("logs", "--follow", "--idempotency-key", "build-12")
	check.Mentions(t, following.until("prompt written"), id, `"meta":["job","reply","run"]`)
	check.Mentions(t, following.until("sender gave up waiting"), id, `"status":"written"`, "its time ran out")
	c.tool("reply", fmt.Sprintf(`{"prompt_id":%q,"text":"Nearly.","final":false}`, id))
	waiting := u.spawn(ask...)
	waiting.messages().until("Nearly.")
	check.OK(t, waiting.Process.Kill())
	check.Mentions(t, following.until("sender gave up waiting"), id, `"status":"seen"`, "it left")
	c.answer(id, "Because.")
	check.Mentions(t, u.run(ask...), "exit 0", "Because.")
	c.stop()

	story := u.in("elsewhere").run("logs", "--idempotency-key", "build-12").stdout
	check.Mentions(t, story, "prompt repeated", "prompt answered")
	check.Same(t, strings.Count(story, "gave up"), 2)
	for _, absent := range []string{other, "confidential", "build-12"} {
		check.Same(t, strings.Contains(story, absent), false)
	}
	check.Mentions(t, u.run("logs", "--idempotency-key", "build-13"), "exit 1", "no log mentions")
}

func TestTheLogSaysThatASocketLeftBeforeItsAnswer(t *testing.T) {
	u := newUser(t)
	c := u.start()
	stream := check.Must(c.Connect(t.Context(), client.StreamOptions{ExpectsReplies: true}))
	ask := func() string {
		return check.Must(stream.OpenThread("").Finish(t.Context(), map[string]string{"text": "Why?"})).PromptID
	}
	answered, open := ask(), ask()
	c.answer(answered, "Because.")
	stream.Close()
	check.Mentions(t, u.spawn("logs", "--follow").until("sender gave up waiting"), open, "its connection closed")
	c.stop()
	check.Same(t, strings.Count(u.run("logs").stdout, "gave up"), 1)
}

func TestTheLogFindsAKeyWhosePromptWasNotSent(t *testing.T) {
	u := newUser(t)
	var listening struct {
		Port int `json:"port"`
	}
	check.OK(t, domain.DecodeJSON([]byte(u.spawn("mcp").messages().until("listening")), &listening))
	check.Mentions(t, u.run("quick", "--url", fmt.Sprint("127.0.0.1:", listening.Port), "--idempotency-key", "build-12", "-m", "Why?"), "exit 1", "not ready")
	u.spawn("logs", "--follow").until("prompt not sent")
	check.Mentions(t, u.run("logs", "--idempotency-key", "build-12"), "exit 0", "prompt not sent", "not ready")
}

func TestHistoryPreviewsACommandAndSearches(t *testing.T) {
	u := newUser(t).withTools()
	c := u.start()
	u.run("run", "Fix\n\nit.", "--", "sh", "-c", "echo TestCart; exit 1")
	failed := c.prompt().ID
	u.pipe("ERROR disk full\n", "watch", "Look.")
	c.answer(c.prompt().ID, "The cart's log is too large.")
	for i := range 3 {
		c.send(fmt.Sprint("question ", i))
	}
	listed := u.run("history").stdout
	check.Mentions(t, listed, `>  $ sh -c "echo TestCart; exit 1" # Fix it.`+"\n", ">  Look. | ERROR disk full\n", ">  question 2")

	search := func(flags ...string) {
		t.Helper()
		found := func(more ...string) string {
			return u.run(append(append([]string{"history"}, flags...), more...)...).stdout
		}
		both := found("--grep", "(?i)cart")
		check.Mentions(t, both, failed, "too large")
		check.Same(t, strings.Count(both, ">  "), 2)
		newest := found("--grep", "(?i)cart", "-n", "1")
		check.Same(t, [2]bool{strings.Contains(newest, "too large"), strings.Contains(newest, failed)}, [2]bool{true, false})
		check.Same(t, found("--grep", "nothing", "--json"), "[]\n")
	}
	search()
	search("--url", fmt.Sprint("127.0.0.1:", c.info.Port))
	c.stop()
	search()
	check.Mentions(t, u.run("history", "--grep", "nothing"), "exit 0", "No prompt")
	check.Mentions(t, u.run("history", "--grep", "cart", "--clear"), "exit 2")
	check.Mentions(t, u.run("history", "--grep", "("), "exit 2")
}
