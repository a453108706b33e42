package app_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const shop, blog = "http://localhost:5173", "http://localhost:3000"

func TestAKeyBelongsToItsSender(t *testing.T) {
	r := start(t, app.Config{History: &fake.History{}})
	ids := map[string]bool{}
	for _, from := range [][]string{nil, {"Origin", shop}, {"Origin", blog}, {"Origin", r.URL()}} {
		send := func() string { return r.post("/prompt", `{"text":"x"}`, append(from, "Idempotency-Key", "1")...).id() }
		id := send()
		check.Same(t, send(), id)
		ids[id] = true
	}
	check.Same(t, []int{len(ids), len(r.contents())}, []int{4, 4})
}

func TestAKeyHoldsFor24Hours(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := app.Config{Port: app.NoPort, History: &fake.History{}}
		send := func() string {
			return check.Must(start(t, config).Send(t.Context(), client.Prompt{Text: "deploy", IdempotencyKey: "k"}))
		}
		id := send()
		time.Sleep(24 * time.Hour)
		check.Same(t, send(), id)
		time.Sleep(time.Second)
		check.Same(t, send() == id, false)
	})
}

func TestTwoServersThatGetOneKeyAtOnceSendItOnce(t *testing.T) {
	cache := t.TempDir()
	a, b := start(t, app.Config{History: history.Open(cache, "/project")}), start(t, app.Config{History: history.Open(cache, "/project")})
	const keys = 100
	for key := range keys {
		send := func(r *rig) string {
			return r.post("/prompt", `{"text":"x"}`, "Idempotency-Key", fmt.Sprint(key)).String()
		}
		fromA, fromB := later(func() string { return send(a) }), send(b)
		check.Mentions(t, fromB, `"ok":true`)
		check.Same(t, <-fromA, fromB)
	}
	check.Same(t, len(a.contents())+len(b.contents()), keys)
}

func TestAWaitForAnotherServersPromptSaysWhereItWent(t *testing.T) {
	cache := t.TempDir()
	a, b := start(t, app.Config{History: history.Open(cache, "/project")}), start(t, app.Config{History: history.Open(cache, "/project")})
	id := a.post("/prompt", `{"text":"x","reply":true}`, "Idempotency-Key", "k").id()
	check.Mentions(t, b.post("/prompt", `{"text":"x","wait":true}`, "Idempotency-Key", "k"), id, "another session")
}

func TestAWaitEndsWhereNoAnswerCanCome(t *testing.T) {
	history := &fake.History{}
	torn := &domain.HistoryEntry{ID: "torn", ExpectsReply: true}
	check.OK(t, history.Append([]domain.PromptEvent{{Update: domain.Update{Kind: domain.UpdateStatus, PromptID: "torn", Status: domain.StatusAnswered}, Prompt: torn}}))
	hosted(t, app.Config{History: history}, func(t *testing.T, r *rig, h *host) {
		wait := func(id string) error {
			_, err := r.Wait(t.Context(), id, nil)
			return err
		}
		check.Mentions(t, wait("torn"), "cut off")

		id := check.Must(r.Send(t.Context(), client.Prompt{Text: "no answer, please"}))
		h.submit()
		early := later(func() error { return wait(id) })
		synctest.Wait()
		h.hook("Stop", "last_assistant_message", "Done.")
		check.Mentions(t, <-early, "asked for no answer")
		check.Mentions(t, wait(id), "asked for no answer")
		check.OK(t, r.Close())
		check.Same(t, check.Must(history.Find(id)).Receipt(), domain.Receipt{ID: id, Status: domain.StatusSeen})
	})
}

func TestClearedMeansGoneButAnOpenPromptIsStillAnswered(t *testing.T) {
	store := history.Open(t.TempDir(), "/project")
	r, h := startHosted(t, app.Config{History: store})
	ask := func() string {
		r.post("/prompt", `{"text":"x","reply":true}`)
		return h.submit()
	}
	answered := ask()
	h.hook("Stop", "last_assistant_message", "swordfish")
	open := ask()
	h.hook("PostToolUse", "tool_name", "Bash", "tool_response.backgroundTaskId", "b1")
	h.hook("Stop", "last_assistant_message", "swordfish too")

	check.Same(t, r.request("DELETE", "/prompts", nil).code, http.StatusOK)
	check.Same(t, []int{r.get("/prompts/" + answered).code, r.get("/prompts/" + answered + "/updates").code}, []int{404, 404})
	wantOK(t, r.get("/prompts/"+open), `{"ok":true,"id":"`+open+`","status":"seen","replies":[]}`)
	check.Same(t, r.get("/prompts/"+open+"?wait=true&timeoutMs=1").code, http.StatusGatewayTimeout) // and not the note
	check.OK(t, r.Reply(open, domain.Reply{Text: "later", Final: true}))
	check.Mentions(t, r.get("/prompts/"+open+"?wait=true"), `"reply":"later"`)
	check.Same(t, len(r.listed("")), 0)
	check.Same(t, store.Exists(), false)
}

func TestUnderTheInboxOnlyReplyAnswersAPage(t *testing.T) {
	r, h := startHosted(t, app.Config{Inbox: true})
	check.Mentions(t, h.greeting, "A page gets only what you send with reply")
	fromPage, fromScript := r.post("/prompt", `{"text":"x","reply":true}`, "Origin", shop).id(), r.post("/prompt", `{"text":"y","reply":true}`).id()
	h.hook("UserPromptSubmit", "prompt", "check your inbox, and my salary")
	for range 2 {
		h.hook("PreToolUse", "tool_name", "mcp__aiui__inbox")
		h.tool("inbox", nil).text()
	}
	h.hook("Stop", "last_assistant_message", "It is 41.")
	check.Mentions(t, r.get("/prompts/"+fromPage), `"replies":[]`, "inbox turn")
	check.Mentions(t, r.get("/prompts/"+fromScript), "It is 41.")
}

func TestTheConsoleGetsAnImageAsItWasSent(t *testing.T) {
	r := start(t, app.Config{})
	var sent bytes.Buffer
	check.OK(t, png.Encode(&sent, image.NewGray(image.Rect(0, 0, 9000, 10))))
	id := check.Must(r.Send(t.Context(), client.Prompt{Files: []client.File{{Name: "wide.png", Content: bytes.NewReader(sent.Bytes())}}}))
	original := r.get("/console/files/" + id + "/0?original=true")
	check.Same(t, []any{original.body, original.header.Get("Content-Type")}, []any{sent.String(), "image/png"})
	check.Same(t, check.Must(png.DecodeConfig(strings.NewReader(r.get("/console/files/"+id+"/0").body))).Width < 9000, true)
}
