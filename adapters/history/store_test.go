package history

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func open(t testing.TB, cache string) *Store {
	store := Open(cache, "/home/dev/my shop")
	t.Cleanup(func() {
		for instance := range maps.Clone(store.runs.held) {
			store.EndRun(instance)
		}
	})
	return store
}

// sent returns the first event of a prompt that waits for an answer.
func sent(id, instance, text string) domain.PromptEvent {
	return domain.PromptEvent{
		Update: domain.Update{Kind: domain.UpdateStatus, PromptID: id, Status: domain.StatusWritten},
		Prompt: &domain.HistoryEntry{ID: id, At: time.Now(), Text: text, Instance: instance, Sender: "script", ExpectsReply: true},
	}
}

func (s *Store) put(t testing.TB, name, content string) {
	_, err := appendTo(filepath.Join(s.dir, name), []byte(content))
	check.OK(t, err)
}

func (s *Store) ids() (ids []string) {
	for _, entry := range check.Must(s.List(domain.HistoryQuery{Limit: 1000})) {
		ids = append(ids, entry.ID)
	}
	return ids
}

func daysAgo(days int) string { return dayOf(time.Now().AddDate(0, 0, -days)) }

// These files are format 1. Every later release must read them.
func TestStoredHistory(t *testing.T) {
	cache := t.TempDir()
	store := open(t, cache)
	check.Same(t, store.Dir(), filepath.Join(cache, "history", "my_shop-c6bfa952d6da2fc1"))
	store.put(t, daysAgo(1)+".000000.v1.jsonl", `
{"id":"a","at":"2026-01-02T03:04:05.000006Z","prompt":{"instance":"i","sender":"page","origin":"http://localhost:5173","pageTitle":"Shop","pageUrl":"http://localhost:5173/","expectsReply":true,"files":[{"name":"a.png","type":"image/png","path":"/a.png"}],"truncated":true,"text":"Why?"},"status":"written"}
{"id":"b","at":"2026-01-02T03:04:06.000000Z","prompt":{"instance":"i","sender":"script","text":"Long."},"status":"pending"}
{"id":"a","unanswered":"Esc"}
`)
	store.put(t, daysAgo(0)+".000000.v1.jsonl", `
{"id":"b","unanswered":"not delivered","withdrawn":true}
{"id":"a","status":"answered"}
{"id":"a","reply":{"text":"Because.","final":true}}
`)
	const digest = "a7000000000000000000000000000000"
	store.put(t, "keys/"+daysAgo(1)+".a7.v1", "\n"+`{"key":"`+digest+`","id":"a","at":"2026-01-02T03:04:05Z","status":"written"}`)

	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	check.Same(t, check.Must(store.List(domain.HistoryQuery{Limit: 9})), []domain.HistoryEntry{
		{ID: "b", At: at.Add(time.Second), Text: "Long.", Instance: "i", Sender: "script", Status: domain.StatusNotSent, Unanswered: "not delivered"},
		{
			ID: "a", At: at.Add(6 * time.Microsecond), Text: "Why?", Truncated: true, Instance: "i", Sender: "page", Origin: "http://localhost:5173",
			PageTitle: "Shop", PageURL: "http://localhost:5173/", ExpectsReply: true, Files: []domain.StoredFile{{Name: "a.png", Type: "image/png", Path: "/a.png"}},
			Status: domain.StatusAnswered, Replies: []domain.Reply{{Text: "Because.", Final: true}},
		},
	})
	check.Same(t, check.Must(store.FindIdempotencyKey(digest)), domain.IdempotencyKeyUse{PromptID: "a", At: at, Status: domain.StatusWritten})
}

// Work is part of format 1 too. A release that does not know these lines passes over them.
func TestStoredWork(t *testing.T) {
	store := open(t, t.TempDir())
	store.put(t, daysAgo(0)+".000000.v1.jsonl", `
{"id":"a","at":"2026-01-02T03:04:05.000006Z","prompt":{"instance":"i","sender":"script","text":"Why?"},"status":"seen"}
{"id":"a","work":{"step":{"index":0,"tool":"Edit","summary":"a.css","state":"running"}}}
{"id":"a","diff":"@@ -1,0 +1,1 @@\n+blue\n","path":"a.css"}
{"id":"a","work":{"file":{"path":"a.css","added":1,"removed":0},"diffCut":true}}
{"id":"a","work":{"omittedStep":true,"ranCommand":true,"omittedFiles":2}}
`)
	check.Same(t, check.Must(store.Find("a")).Work, &domain.Work{
		Steps: []domain.Step{{Tool: "Edit", Summary: "a.css", State: domain.StepFailed}}, // its server has gone
		Files: []domain.ChangedFile{{Path: "a.css", Added: new(1), Removed: new(0)}}, RanCommands: true, Incomplete: "a command ran whose changes were not recorded", OmittedSteps: 1, OmittedFiles: 2, DiffCut: true,
	})
	check.Same(t, check.Must(store.Diffs("a")), map[string]string{"a.css": "@@ -1,0 +1,1 @@\n+blue\n"})
}

func TestATornRecordCostsOnlyItself(t *testing.T) {
	torn := string(appendRecord(nil, sent("torn", "run", "cut short")))
	for length := range len(torn) - 1 {
		store := open(t, t.TempDir())
		check.OK(t, store.Append([]domain.PromptEvent{sent("before", "run", "")}))
		store.put(t, daysAgo(0)+".000000.v1.jsonl", torn[:length])
		check.OK(t, store.Append([]domain.PromptEvent{sent("after", "run", "")}))
		check.Same(t, store.ids(), []string{"after", "before"})
	}
}

func TestTwoServersInOneFolderLoseNothing(t *testing.T) {
	const each = 150 // enough to fill several files
	cache := t.TempDir()
	var servers sync.WaitGroup
	for _, run := range []string{"one", "two"} {
		store := open(t, cache)
		servers.Go(func() {
			for i := range each {
				if err := store.Append([]domain.PromptEvent{sent(fmt.Sprint(run, i), run, strings.Repeat("x", 10<<10))}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	servers.Wait()
	check.Same(t, len(open(t, cache).ids()), 2*each)
	check.OK(t, filepath.Walk(filepath.Join(cache, "history"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			err = fmt.Errorf("others have access to %s", path)
		}
		return err
	}))
}

func TestAnOpenPromptIsUnansweredOnceItsServerHasGone(t *testing.T) {
	cache := t.TempDir()
	server, reader := open(t, cache), open(t, cache)
	check.OK(t, server.Append([]domain.PromptEvent{sent("a", "run", "")}))
	check.Same(t, check.Must(reader.Find("a")).Unanswered, "")
	server.EndRun("run")
	check.Mentions(t, check.Must(reader.Find("a")).Unanswered, "the server stopped")
}

func TestHistoryIsKeptFor30DaysOr256MiB(t *testing.T) {
	cache := t.TempDir()
	store, unused := open(t, cache), Open(cache, "/home/dev/unused")
	for _, days := range []int{31, 30} {
		line := string(appendRecord(nil, sent(fmt.Sprint(days), "run", "")))
		store.put(t, daysAgo(days)+".000000.v1.jsonl", line)
		unused.put(t, daysAgo(days)+".000000.v1.jsonl", line)
	}
	check.Same(t, store.ids(), []string{"30"})

	large := daysAgo(2) + ".000000.v1.jsonl"
	store.put(t, large, "")
	check.OK(t, os.Truncate(filepath.Join(store.dir, large), keptBytes-segmentBytes))
	check.OK(t, store.Append([]domain.PromptEvent{sent("new", "run", "")}))
	check.Same(t, check.Must(filesIn(store.dir, segmentSuffix)), []string{large, daysAgo(0) + ".000000.v1.jsonl"})
	check.Same(t, check.Must(filesIn(unused.dir, segmentSuffix)), []string{daysAgo(30) + ".000000.v1.jsonl"})
}

func replied(id, text string) domain.PromptEvent {
	return domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateReply, PromptID: id, Text: text}}
}

func TestAListOfLongAnswersStopsAtEnoughText(t *testing.T) {
	store := open(t, t.TempDir())
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		check.OK(t, store.Append([]domain.PromptEvent{sent(id, "run", ""), replied(id, strings.Repeat("x", 600<<10))}))
	}
	entries := check.Must(store.List(domain.HistoryQuery{Limit: 50, EnoughBytes: 1 << 20}))
	check.Same(t, len(entries), 2)
	check.Same(t, []string{entries[0].ID, entries[1].ID}, []string{"e", "d"})
}

func TestManyNotesToOnePromptAreReadInLinearWork(t *testing.T) {
	store := open(t, t.TempDir())
	check.OK(t, store.Append(append([]domain.PromptEvent{sent("a", "run", "")}, slices.Repeat([]domain.PromptEvent{replied("a", "step")}, 10_000)...)))
	check.AllocatesUnder(t, 50<<20, func() { check.Same(t, len(check.Must(store.Find("a")).Replies), 10_000) })
}

// FuzzRecords holds that a prompt comes back as it was stored, whatever damage lies before it.
func FuzzRecords(f *testing.F) {
	f.Add(string(appendRecord(nil, sent("old", "run", "x")))+`{"id":"old","reply":{"text":"y"}}`+"\n"+`{"id":"torn","at":"`, `{"id":"a","at":"`+"\n")
	f.Add(`{"id":"b","at":"0","prompt":{},"id":"c"}`+"\n"+`{"key":"a7","id":1}`, "é")
	store := open(f, f.TempDir())
	f.Fuzz(func(t *testing.T, damage, text string) {
		check.Must(store.Clear())
		store.put(t, daysAgo(0)+".000000.v1.jsonl", damage)
		store.put(t, "keys/"+daysAgo(0)+".a7.v1", damage)
		text = strings.ToValidUTF8(text, "") + "."
		check.OK(t, store.Append([]domain.PromptEvent{sent("mine", "run", text), replied("mine", text)}))
		entry := check.Must(store.Find("mine"))
		check.Same(t, entry.Text, text)
		check.Same(t, entry.Replies, []domain.Reply{{Text: text}})
		check.Must(store.List(domain.HistoryQuery{Limit: 3, EnoughBytes: 1}))
		check.OK(t, store.SaveIdempotencyKey("a7", domain.IdempotencyKeyUse{PromptID: "mine"}))
		check.Same(t, check.Must(store.FindIdempotencyKey("a7")).PromptID, "mine")
	})
}

// BenchmarkStore reads a history of 100,000 prompts of 200 bytes, each with an answer of 1,000.
func BenchmarkStore(b *testing.B) {
	store := open(b, b.TempDir())
	for batch := range 1000 {
		var events []domain.PromptEvent
		for i := range 100 {
			id := fmt.Sprintf("%016d", batch*100+i)
			events = append(events, sent(id, "run", strings.Repeat("q", 200)),
				domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateReply, PromptID: id, Text: strings.Repeat("a", 1000), Final: true}})
		}
		check.OK(b, store.Append(events))
	}
	b.Run("first page", func(b *testing.B) {
		for b.Loop() {
			check.Same(b, len(check.Must(store.List(domain.HistoryQuery{Limit: 50}))), 50)
		}
	})
	b.Run("first page of an origin that has none", func(b *testing.B) {
		for b.Loop() {
			check.Same(b, len(check.Must(store.List(domain.HistoryQuery{Limit: 50, Origin: "http://localhost:5173"}))), 0)
		}
	})
	b.Run("oldest prompt", func(b *testing.B) {
		for b.Loop() {
			check.Must(store.Find(fmt.Sprintf("%016d", 0)))
		}
	})
}

func TestPagingSkipsNothingAfterTheClockWasSetBack(t *testing.T) {
	store, now := open(t, t.TempDir()), time.Now()
	var want []string
	// Each fills most of a file. The clock goes back twice, once within a file.
	for _, minute := range []int{50, 51, 52, 53, 10, 11, 12, 60, 1, 2, 3, 4} {
		event := sent(fmt.Sprintf("%02d", minute), "run", strings.Repeat("x", 600<<10))
		event.Prompt.At = now.Add(time.Duration(minute) * time.Minute)
		check.OK(t, store.Append([]domain.PromptEvent{event}))
		want = append(want, event.PromptID)
	}
	slices.SortFunc(want, func(a, b string) int { return strings.Compare(b, a) })
	var got []string
	for query := (domain.HistoryQuery{Limit: 1}); len(got) < len(want); {
		page := check.Must(store.List(query))
		check.Same(t, len(page), 1)
		got, query.Before = append(got, page[0].ID), &page[0]
	}
	check.Same(t, got, want)
}

func TestFilesFromTheFutureExpireByTheirLastChange(t *testing.T) {
	store := open(t, t.TempDir())
	plant := func(name, id string, changed time.Time) string {
		store.put(t, name, string(appendRecord(nil, sent(id, "run", ""))))
		check.OK(t, os.Chtimes(filepath.Join(store.dir, name), changed, changed))
		return filepath.Join(store.dir, name)
	}
	nextYear, longAgo := daysAgo(-365), time.Now().AddDate(0, 0, -31)
	plant(nextYear+".000000.v1.jsonl", "expired", longAgo)
	plant("keys/"+nextYear+".a7.v1", "", longAgo)
	ahead := plant(nextYear+".000001.v1.jsonl", "ahead", time.Now().AddDate(1, 0, 0))
	plant(nextYear+".000002.v1.jsonl", "yesterday's", time.Now().AddDate(0, 0, -1))
	check.OK(t, store.Append([]domain.PromptEvent{sent("new", "run", "")}))

	check.Same(t, slices.Sorted(slices.Values(store.ids())), []string{"ahead", "new", "yesterday's"})
	check.Same(t, check.Must(filesIn(store.dir, segmentSuffix)), []string{nextYear + ".000001.v1.jsonl", nextYear + ".000002.v1.jsonl", nextYear + ".000003.v1.jsonl"})
	check.Same(t, check.Must(filesIn(filepath.Join(store.dir, keysFolder), keySuffix)), nil)
	check.Same(t, check.Must(os.Stat(ahead)).ModTime().After(time.Now()), false)
}

func TestAnAnswerWhoseLineIsTornCountsAsNone(t *testing.T) {
	store := open(t, t.TempDir())
	store.put(t, daysAgo(0)+".000000.v1.jsonl", string(appendRecord(nil, sent("a", "dead", "")))+`{"id":"a","status":"answered"}`+"\n"+`{"id":"a","reply":{"te`)
	entry := check.Must(store.Find("a"))
	check.Same(t, entry.Status, domain.StatusSeen)
	check.Mentions(t, entry.Unanswered, "cut off")
}
