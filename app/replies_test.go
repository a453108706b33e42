package app_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestPushesGoOnlyToTheClientThatAsked(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		asking, old := r.greet(domain.Envelope{Format: "attachments", Replies: true}), r.stream("attachments")
		id, other := asking.finish("t", "a").PromptID, old.finish("t", "b").PromptID
		check.Same(t, []string{r.prompt().Meta["reply"], r.prompt().Meta["reply"]}, []string{"expected", ""})
		for _, prompt := range []string{other, id} {
			check.OK(t, r.Reply(prompt, domain.Reply{Text: "note"}))
			check.OK(t, r.Reply(prompt, domain.Reply{Text: "done", Final: true}))
		}
		check.OK(t, r.Close())
		for _, want := range []string{`status%s"status":"written"`, `status%s"status":"seen"`, `reply%s"text":"note","final":false`, `status%s"status":"answered"`, `reply%s"text":"done","final":true`} {
			check.Same(t, asking.next(), `{"kind":"`+fmt.Sprintf(want, `","threadId":"t","promptId":"`+id+`",`)+"}")
		}
		check.Mentions(t, old.next(), "closed by the server")
	})
}

func TestWaitOverHTTP(t *testing.T) {
	r := start(t, app.Config{})
	waiting := later(func() answer { return r.post("/prompt", `{"text":"2+3?","wait":true}`) })
	id := r.prompt().ID
	check.OK(t, r.Reply(id, domain.Reply{Text: "adding"}))
	check.OK(t, r.Reply(id, domain.Reply{Text: "5", Final: true}))
	wantOK(t, <-waiting, `{"ok":true,"id":"`+id+`","status":"answered","reply":"5"}`)
	wantOK(t, r.get("/prompts/"+id+"?wait=true"), `{"ok":true,"id":"`+id+`","status":"answered","replies":[{"text":"adding","final":false},{"text":"5","final":true}],"reply":"5"}`)
	for _, path := range []string{"/prompts/nope", "/prompts/nope?wait=true", "/prompts/nope/updates"} {
		check.Mentions(t, r.get(path), `Not Found {"ok":false`)
	}
}

func TestWaitThatEndsSaysHowFarThePromptGot(t *testing.T) {
	r, h := startHosted(t, app.Config{})
	timedOut := r.post("/prompt?wait=true&timeoutMs=1", `{"text":"slow"}`)
	check.Mentions(t, timedOut, "Gateway Timeout", `"status":"written"`, "with no hooks", "aiui-claude-channel claude")
	check.Mentions(t, r.post("/hook", `{"sessionId":"s","promptId":"`+timedOut.id()+`"}`), "Not Found")
	h.submit()
	check.Mentions(t, r.get("/prompts/"+timedOut.id()+"/updates?timeoutMs=1"), `"kind":"unanswered"`, `"status":"seen"`, "Claude is working")
	check.Same(t, r.log.FilterMessage("prompt seen").All()[0].ContextMap()["evidence"], "UserPromptSubmit hook")

	waiting := later(func() answer { return r.post("/prompt", `{"text":"cut off","wait":true,"now":true}`) })
	id := h.submit()
	check.OK(t, r.Close())
	check.Mentions(t, <-waiting, "Service Unavailable", id, "was sent", "shutting down")
}

func TestWaitEndsAtOnceWithNoModel(t *testing.T) {
	r := start(t, app.Config{Debug: true})
	check.Mentions(t, r.post("/prompt", `{"text":"x","wait":true}`), `"ok":false`, `"status":"written"`, "no model")
	ws := r.greet(domain.Envelope{Format: "attachments", Replies: true})
	ws.finish("t", "x")
	check.Mentions(t, ws.next()+ws.next(), `"kind":"unanswered"`, "no model")
}

func TestInboxHandsEachPromptOverOnce(t *testing.T) {
	offline(t, app.Config{Inbox: true}, func(t *testing.T, r *rig) {
		waiting := later(func() []domain.Prompt { return check.Must(r.FetchInbox(t.Context(), time.Minute)) })
		synctest.Wait()
		ws := r.greet(domain.Envelope{Format: "attachments", Replies: true})
		id := ws.finish("t", "pull me").PromptID
		check.Same(t, (<-waiting)[0].ID, id)
		push := ws.next()
		for strings.Contains(push, `"queued"`) { // absent if the fetch came before the pushes began
			push = ws.next()
		}
		check.Mentions(t, push, `"seen"`)
		check.Same(t, len(check.Must(r.FetchInbox(t.Context(), 0))), 0)
	})
}

func TestLimitInboxRefusesRatherThanEvicts(t *testing.T) {
	for text, fits := range map[string]int{"x": 1000, strings.Repeat("x", 60<<10): 136} {
		offline(t, app.Config{Inbox: true}, func(t *testing.T, r *rig) {
			ws, ids := r.stream("attachments"), []string{}
			for i := range fits {
				ids = append(ids, ws.finish(fmt.Sprint(i), text).PromptID)
			}
			check.Mentions(t, string(ws.finish("one more", text).Encode()), "queue is full", `"retry":true`)
			var fetched []string
			for len(fetched) < fits {
				batch := check.Must(r.FetchInbox(t.Context(), 0))
				check.Same(t, len(batch) > 0 && len(check.Must(json.Marshal(batch))) <= 64<<10, true)
				for _, prompt := range batch {
					fetched = append(fetched, prompt.ID)
				}
			}
			check.Same(t, fetched, ids)
			check.OK(t, r.Reply(ids[0], domain.Reply{Text: "x"}))
			check.Same(t, ws.finish("one more", "").OK, true)
		})
	}
}

func TestLimitInboxPromptComesAsAFile(t *testing.T) {
	r := start(t, app.Config{Inbox: true})
	long, value := strings.Repeat("\x01", 20<<10), strings.Repeat("v", 16<<10)
	r.post("/prompt", string(check.Must(json.Marshal(map[string]any{"text": long}))))
	r.post("/prompt", fmt.Sprintf(`{"text":"short","meta":{"a":%[1]q,"b":%[1]q,"c":%[1]q,"d":%[1]q}}`, value))
	prompts := check.Must(r.FetchInbox(t.Context(), 0))
	check.Same(t, len(prompts), 2)
	check.Same(t, len(check.Must(json.Marshal(prompts))) <= 64<<10, true)
	check.Same(t, string(r.store.Files()[prompts[0].Meta["file_path"]]), long)
	check.Same(t, strings.Count(string(r.store.Files()[prompts[1].Meta["file_path"]]), value), 4)
}

func TestReplyToARepeatedKeyIsNotEncodedForThreadsThatCannotGetIt(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws := r.greet(domain.Envelope{Format: "attachments", Replies: true})
		for i := range 2000 {
			ws.SendBinary(bytes.NewReader(domain.Envelope{Kind: "data", ThreadID: fmt.Sprint(i), Fin: true, IdempotencyKey: "k"}.Frame([]byte("x"))))
		}
		synctest.Wait()
		reply := domain.Reply{Text: strings.Repeat("x", 1<<20), Final: true}
		// The socket's queue takes 32 copies, and all its threads would take 2,000.
		check.AllocatesUnder(t, 100<<20, func() { check.OK(t, r.Reply(r.prompt().ID, reply)) })
	})
}

func TestEachNoteCostsTheSameHoweverManyCameBefore(t *testing.T) {
	offline(t, app.Config{Logger: zap.NewNop()}, func(t *testing.T, r *rig) {
		id := r.stream("attachments").finish("t", "x").PromptID
		check.AllocatesUnder(t, 50<<20, func() {
			for range 10_000 {
				check.OK(t, r.Reply(id, domain.Reply{Text: "step"}))
			}
		})
	})
}
