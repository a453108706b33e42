package app_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func (r *rig) page(tool string) peer {
	page := r.dial("/tools")
	page.SendText(`{"type":"register","ns":"app","tools":[{"name":"` + tool + `"}]}`)
	check.Mentions(r.t, page.next(), "registered")
	return page
}

func (r *rig) view(role string) peer {
	view := r.dial("/session")
	view.SendText(`{"type":"hello","role":"` + role + `"}`)
	check.Mentions(r.t, view.next(), "snapshot")
	return view
}

// call returns the first block of the result, or the error as text.
func (r *rig) call(ctx context.Context, call domain.ToolCall) <-chan domain.Content {
	return later(func() domain.Content {
		content, err := r.CallPageTool(ctx, call)
		if err != nil {
			return domain.Content{Text: err.Error()}
		}
		return content[0]
	})
}

// result begins the answer to the page's next call.
func (p peer) result() string {
	var call struct{ CallID string }
	check.OK(p.t, json.Unmarshal([]byte(p.next()), &call))
	return `{"type":"result","callId":"` + call.CallID + `","ok":true,`
}

func (r *rig) announcedWithin(wait time.Duration) bool {
	select {
	case <-r.ListedToolsChanged():
		return true
	case <-time.After(wait):
		return false
	}
}

func TestReloadIsQuietAndACallWaitsForIt(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		r.page("go").Close()
		check.Same(t, r.announcedWithin(time.Second), true)
		result := r.call(t.Context(), domain.ToolCall{Name: "go"})
		time.Sleep(2900 * time.Millisecond)
		page := r.page("go")
		page.SendText(page.result() + `"value":2}`)
		check.Same(t, (<-result).Text, "2")
		check.Same(t, r.announcedWithin(time.Minute), false)

		page.Close()
		synctest.Wait()
		began := time.Now()
		check.Mentions(t, (<-r.call(t.Context(), domain.ToolCall{Name: "go"})).Text, "no page")
		check.Same(t, time.Since(began), 3*time.Second)
		check.Same(t, r.announcedWithin(time.Second), true)
		check.Same(t, len(r.ListedTools()), 0)
	})
}

func TestBusyPageCannotPutOffTheAnnouncement(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		for i := range 100 {
			r.page(fmt.Sprint(i))
			if r.announcedWithin(10 * time.Millisecond) {
				return
			}
		}
		t.Fatal("nothing was announced for a second")
	})
}

func TestTimeoutReachesThePage(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		page := r.page("slow")
		for asked, want := range map[time.Duration]time.Duration{0: time.Minute, time.Second: time.Second, time.Hour: 10 * time.Minute} {
			began := time.Now()
			check.Mentions(t, (<-r.call(t.Context(), domain.ToolCall{Name: "slow", Timeout: asked})).Text, "timed out")
			check.Same(t, time.Since(began), want)
			check.Mentions(t, page.next()+page.next(), `"type":"call"`, `"type":"cancel"`)
		}
		check.Same(t, r.log.FilterMessage("page tool failed").Len(), 3)
	})
}

func TestImageResultsAreCheckedAndScaled(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		page := r.page("shot")
		answer := func(image string) domain.Content {
			result := r.call(t.Context(), domain.ToolCall{Name: "shot"})
			page.SendText(page.result() + `"content":[{"type":"image","mimeType":"image/jpeg","data":"` + base64.StdEncoding.EncodeToString([]byte(image)) + `"}]}`)
			return <-result
		}
		scaled := answer(picture("png", 2, 16000))
		check.Same(t, scaled.MIMEType, "image/png")
		check.Same(t, shapeOf(t, scaled.Data), shape{"png", 1, 8000})
		beside := later(func() []domain.Content { return check.Must(r.CallPageTool(t.Context(), domain.ToolCall{Name: "shot"})) })
		page.SendText(page.result() + `"content":[{"type":"text","text":"placed"},{"type":"image","data":"AAAA"}]}`)
		check.Mentions(t, <-beside, "placed", "An image was left out", "not a PNG")
		check.Mentions(t, answer("<svg/>").Text, "not a PNG")
		check.Mentions(t, answer(declaring(50_000, 50_000)).Text, "megapixels")
	})
}

func TestSchemaReferenceIsNeverFetched(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer elsewhere.Close()
	page := start(t, app.Config{Port: app.NoPort}).dial("/tools")
	page.SendText(`{"type":"register","ns":"app","tools":[{"name":"t","inputSchema":{"type":"object","$ref":"` + elsewhere.URL + `"}}]}`)
	check.Mentions(t, page.next()+page.next(), "registered", "only references within the schema")
}

func padded(start string, size int) string {
	return start + strings.Repeat("x", size-len(start)-2) + `"}`
}

func TestLimitPageMessages(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		reader, writer := r.view("reader"), r.view("writer")
		reader.next()
		for _, size := range []int{4<<20 + 1, 4 << 20} {
			writer.SendText(padded(`{"type":"publish","topic":"`+fmt.Sprint(size)+`","payload":"`, size))
		}
		check.Mentions(t, writer.next(), `"type":"error"`, "4 MiB")
		check.Mentions(t, reader.next(), `"topic":"4194304"`)

		page := r.page("big")
		for size, want := range map[int]string{8<<20 + 1: "8 MiB", 8 << 20: "xxx"} {
			page.Close()
			synctest.Wait()
			page = r.page("big")
			result := r.call(t.Context(), domain.ToolCall{Name: "big"})
			page.SendText(padded(page.result()+`"value":"`, size))
			check.Mentions(t, (<-result).Text, want)
		}
	})
}

func TestViewThatStopsReadingIsDroppedAndTheOthersLoseNothing(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		stuck, writer, reader := r.view("stuck"), r.view("writer"), r.view("reader")
		for i := range 40 {
			writer.SendText(padded(fmt.Sprintf(`{"type":"publish","topic":"n%d","payload":"`, i), 1<<20))
			message := reader.next()
			if strings.Contains(message[:30], "peers") {
				message = reader.next()
			}
			check.Mentions(t, message, fmt.Sprintf(`"n%d"`, i))
		}
		check.Mentions(t, stuck.next(), "32 MiB")
	})
}

func TestManyPublishersCannotCrowdOutAViewThatReads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // as in the binary
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		reader, message := r.view("reader"), padded(`{"type":"publish","topic":"t","payload":"`, 1<<20)
		for range 48 {
			r.dial("/session").SendText(message)
		}
		for range 48 {
			check.Mentions(t, reader.next(), "publish")
		}
	})
}

func TestCrowdOfViewsGetsFewListsAndTheLastIsRight(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		first := r.view("first")
		listsUntil := func(peers int) (lists int) {
			for listed := 0; listed != peers; lists++ {
				listed = strings.Count(first.next(), "clientId")
			}
			return lists
		}
		var crowd []peer
		for range 299 {
			crowd = append(crowd, r.view("app"))
			time.Sleep(time.Millisecond)
		}
		joining := listsUntil(300)
		for _, view := range crowd {
			view.Close()
		}
		if leaving := listsUntil(1); joining > 60 || leaving > 5 {
			t.Fatalf("299 views caused %d lists by joining, and %d by leaving", joining, leaving)
		}
	})
}

func TestBusOverHTTPAndHealth(t *testing.T) {
	r := start(t, app.Config{})
	check.Mentions(t, r.get("/health"), `"pageTools":{"clients":0,"namespaces":0,"tools":0},"session":{"clients":0,"slots":0,"roles":[]}`)
	wantOK(t, r.get("/session/peers"), `{"ok":true,"peers":[],"armed":false}`)
	code, view := r.view("code"), r.view("app")
	r.page("go")
	view.SendText(`{"type":"set","slot":"armed","value":true}`)
	check.Mentions(t, code.next()+code.next(), "armed")
	check.Mentions(t, r.post("/session/publish", `{"topic":"x","payload":1.50,"role":"app"}`), `"role":"app"}],"armed":true`)
	check.Same(t, view.next(), `{"v":1,"type":"publish","topic":"x","payload":1.50,"from":"server"}`)
	check.Mentions(t, r.post("/session/publish", `{"topic":"x","clientId":"nobody"}`), "Not Found")
	check.Mentions(t, r.post("/session/publish", `{"topic":"x","role":1}`), "Bad Request")
	check.Mentions(t, r.get("/health"), `"tools":1},"session":{"clients":2,"slots":1,"roles":["code","app"]}`)
}
