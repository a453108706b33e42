package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/attachments"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func (r *rig) listed(query string, headers ...string) []domain.HistoryEntry {
	var page struct{ Prompts []domain.HistoryEntry }
	check.OK(r.t, json.Unmarshal([]byte(r.get("/prompts"+query, headers...).body), &page))
	return page.Prompts
}

func textsOf(entries []domain.HistoryEntry) (texts []string) {
	for _, entry := range entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

func TestPromptsOfEveryRouteAreListedNewestFirst(t *testing.T) {
	r := start(t, app.Config{History: &fake.History{}})
	const page = "http://localhost:5173"
	r.post("/prompt", `{"text":"script"}`)
	fromPage := r.post("/prompt", `{"text":"page"}`, "Origin", page).id()
	r.post("/prompt", `{"text":"console"}`, "Origin", r.URL())
	r.stream("attachments").finish("t", "socket")
	check.Must(r.Send(t.Context(), client.Prompt{Text: strings.Repeat("é", 40<<10)}))
	r.sink.Fail(errors.New("refused"))
	r.post("/prompt", `{"text":"never sent"}`)

	all := r.listed("")
	check.Same(t, textsOf(all[1:]), []string{"socket", "console", "page", "script"})
	check.Same(t, []string{all[2].Sender, all[3].Sender, all[4].Sender}, []string{"console", "page", "script"})
	check.Same(t, all[0].Truncated && all[0].Text == strings.Repeat("é", 32<<10), true)
	check.Same(t, textsOf(r.listed("?limit=1&before="+all[1].ID)), []string{"console"})
	check.Same(t, textsOf(r.listed("?before="+fromPage)), []string{"script"})
	check.Same(t, textsOf(r.listed("", "Origin", page)), []string{"page"})
	check.Same(t, len(r.listed("", "Origin", r.URL())), len(all))
	check.Mentions(t, r.get("/prompts?limit=0"), "Bad Request")
	check.Mentions(t, r.get("/prompts?before=nope"), "Not Found")

	check.Mentions(t, r.request("DELETE", "/prompts", nil, "Origin", r.URL()), "Forbidden")
	console := r.dial("/feed")
	console.until("hello")
	check.OK(t, client.New(r.URL()).ClearHistory(t.Context()))
	check.Mentions(t, console.next(), "the history was deleted")
	check.Same(t, r.listed(""), []domain.HistoryEntry{})
}

func TestTheFeedShowsEachChangeToThoseWhoMaySeeIt(t *testing.T) {
	r := start(t, app.Config{})
	console := r.dial("/feed")
	console.until("hello")
	page, _, err := websocket.Dial(t.Context(), r.URL()+"/feed", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"http://localhost:5173"}}}) //nolint:bodyclose // the library closes it
	check.OK(t, err)
	defer page.CloseNow() //nolint:errcheck // the test is over
	next := func() string {
		_, message, err := page.Read(t.Context())
		check.OK(t, err)
		return string(message)
	}
	check.Mentions(t, next(), "hello")

	id := r.post("/prompt", `{"text":"private","reply":true}`).id()
	check.OK(t, r.Reply(id, domain.Reply{Text: "5", Final: true}))
	check.OK(t, r.Reply(id, domain.Reply{Text: "I mean 6", Final: true}))
	check.Mentions(t, console.until("I mean 6"), `"replies":[{"text":"5","final":true},{"text":"I mean 6","final":true}]`)
	r.post("/prompt", `{"text":"its own"}`, "Origin", "http://localhost:5173")
	check.Mentions(t, next()+next(), `"delivery":{"way":"channel"}`, "its own")
}

func TestAfterARestartAnOldPromptCanBeAnsweredAndIsNotSentAgain(t *testing.T) {
	config := app.Config{History: &fake.History{}}
	first := start(t, config)
	id := first.post("/prompt", `{"text":"slow","reply":true}`).id()
	check.OK(t, first.Close())

	second := start(t, config)
	check.Mentions(t, second.get("/prompts/"+id), `"status":"written"`, `"unanswered":"the server stopped`)
	check.Mentions(t, second.get("/prompts/"+id+"?wait=true"), "Gateway Timeout", "the server stopped")
	check.OK(t, second.Reply(id, domain.Reply{Text: "done", Final: true}))
	check.OK(t, second.Close())

	third := start(t, config)
	wantOK(t, third.get("/prompts/"+id+"?wait=true"), `{"ok":true,"id":"`+id+`","status":"answered","replies":[{"text":"done","final":true}],"reply":"done"}`)
	check.Same(t, len(second.contents())+len(third.contents()), 0)
}

func TestAKeyHoldsAcrossARestartForTheSamePromptAlone(t *testing.T) {
	config := app.Config{History: &fake.History{}}
	first := start(t, config)
	id := first.post("/prompt", `{"text":"deploy"}`, "Idempotency-Key", "k").id()
	check.OK(t, first.Close())

	check.Same(t, start(t, config).post("/prompt", `{"text":"deploy"}`, "Idempotency-Key", "k").id(), id)
	for _, other := range [][]string{{`{"text":"roll back"}`}, {`{"text":"deploy"}`, "Origin", "http://localhost:5173"}} {
		r := start(t, config)
		r.post("/prompt", other[0], append(other[1:], "Idempotency-Key", "k")...)
		check.Same(t, len(r.contents()), 1)
	}
}

func TestARetryOfAWriteInDoubtSendsNothing(t *testing.T) {
	history, writing, crash := &fake.History{}, make(chan string), make(chan struct{})
	hanging := ports.SinkFunc(func(_ context.Context, prompt domain.Prompt) error {
		writing <- prompt.ID
		<-crash
		return errors.New("gone")
	})
	first := start(t, app.Config{History: history, Sink: hanging})
	sent := later(func() answer { return first.post("/prompt", `{"text":"deploy"}`, "Idempotency-Key", "k") })
	id := <-writing

	second := start(t, app.Config{History: history})
	check.Mentions(t, second.post("/prompt", `{"text":"deploy"}`, "Idempotency-Key", "k"), "Service Unavailable", `"id":"`+id+`"`, `"pending":true`)
	check.Same(t, second.holdings(), holdings{})
	close(crash)
	<-sent
}

func TestAHistoryThatCannotBeWrittenOnlyWarns(t *testing.T) {
	history := &fake.History{}
	history.Fail(errors.New("no space left"))
	r := start(t, app.Config{History: history})
	for i := range 3 {
		check.Same(t, r.post("/prompt", fmt.Sprintf(`{"text":"%d"}`, i), "Idempotency-Key", fmt.Sprint(i)).code, http.StatusOK)
		check.Same(t, len(r.listed("")), i+1)
	}
	check.Same(t, r.log.FilterMessageSnippet("the history cannot be written").Len(), 1)
}

func TestAnAnswerIsStoredOnceTheDiskHasRoomAgain(t *testing.T) {
	for _, ends := range []bool{false, true} {
		history := &fake.History{}
		offline(t, app.Config{History: history}, func(t *testing.T, r *rig) {
			id := r.stream("text-concat").finish("t", `{"text":"Why?"}`).PromptID
			time.Sleep(time.Second)
			history.Fail(errors.New("no space left"))
			check.OK(t, r.Reply(id, domain.Reply{Text: "Because.", Final: true}))
			time.Sleep(time.Minute)
			history.Fail(nil)
			if ends {
				check.OK(t, r.Close())
			} else {
				time.Sleep(2 * time.Second)
			}
			check.Same(t, check.Must(history.Find(id)).Replies, []domain.Reply{{Text: "Because.", Final: true}})
		})
	}
}

func TestStoredFilesGoToTheConsoleAloneAndNeverRun(t *testing.T) {
	r := start(t, app.Config{Attachments: attachments.Open(t.TempDir())})
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`
	id := check.Must(r.Send(t.Context(), client.Prompt{Files: []client.File{{Name: "a.svg", Type: "image/svg+xml", Content: strings.NewReader(drawing)}}}))
	got := r.get("/console/files/" + id + "/0")
	wantOK(t, got, drawing)
	check.Mentions(t, got.header, "application/octet-stream", "attachment;", "sandbox", "nosniff")
	check.Mentions(t, r.get("/console/files/"+id+"/0", "Origin", "http://localhost:5173"), "Forbidden")
	check.Mentions(t, r.get("/console/files/"+id+"/0", "Sec-Fetch-Site", "same-site"), "Forbidden")
	check.Mentions(t, r.get("/console/files/"+id+"/1"), "Not Found")
}

// slowHistory counts searches for one entry, each of which takes a second.
type slowHistory struct {
	fake.History
	searches atomic.Int32
}

func (h *slowHistory) Find(id string) (domain.HistoryEntry, error) {
	h.searches.Add(1)
	time.Sleep(time.Second)
	return h.History.Find(id)
}

func TestAFeedThatFallsBehindABurstDoesNotSearchTheStoreForIt(t *testing.T) {
	store := &slowHistory{}
	offline(t, app.Config{History: store}, func(t *testing.T, r *rig) {
		ws := r.stream("attachments")
		burst := func(name string) (lastID string) {
			for i := range 1500 { // more than are kept in memory
				lastID = ws.finish(fmt.Sprint(name, i), "x").PromptID
			}
			return lastID
		}
		old := burst("a")
		burst("b")
		feed := r.dial("/feed")
		check.Mentions(t, feed.next(), "hello")
		check.OK(t, r.Reply(old, domain.Reply{Text: "late"}))
		synctest.Wait() // the feed is now searching for that one
		before, last := store.searches.Load(), burst("c")
		for !strings.Contains(feed.next(), last) {
			check.Same(t, store.searches.Load()-before <= 1, true)
		}
	})
}

func TestASearchGoesThroughTheWholeHistoryPageByPage(t *testing.T) {
	r := start(t, app.Config{History: &fake.History{}})
	var ids []string
	for _, text := range []string{"Round the total", "other", "total(", "The Total"} {
		ids = append(ids, r.post("/prompt", `{"text":"`+text+`"}`).id())
	}
	check.OK(t, r.Reply(ids[1], domain.Reply{Text: "subtotal", Final: true}))
	found := func(query string, headers ...string) (ids []string) {
		var page struct{ Prompts []domain.HistoryEntry }
		check.OK(t, json.Unmarshal([]byte(r.get("/prompts?"+query, headers...).body), &page))
		for _, entry := range page.Prompts {
			ids = append(ids, entry.ID)
		}
		return ids
	}
	check.Same(t, found("grep=total&limit=2"), []string{ids[2], ids[1]})
	check.Same(t, found("grep=total&before="+ids[1]), ids[:1])
	check.Same(t, found("grep=total", "Origin", blog), nil)
	check.Mentions(t, r.get("/prompts?grep=total("), "Bad Request", "missing closing )")
}
