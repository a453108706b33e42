package ports_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func realHistory(t *testing.T) ports.History {
	store := history.Open(t.TempDir(), "/home/dev/shop")
	t.Cleanup(func() { store.EndRun("run") })
	return store
}

func fakeHistory(*testing.T) ports.History { return &fake.History{} }

func TestHistory(t *testing.T) {
	bothSides(t, realHistory, fakeHistory, func(t *testing.T, store ports.History) {
		now := time.Now().UTC().Truncate(time.Microsecond)
		older := domain.HistoryEntry{
			ID: "a", At: now, Text: "line\n\"two\"", Instance: "run", Sender: "page", Origin: "http://localhost:5173", PageTitle: "Shop",
			PageURL: "http://localhost:5173/", ExpectsReply: true, Truncated: true, Files: []domain.StoredFile{{Name: "a.png", Type: "image/png", Path: "/a.png"}},
		}
		newer := domain.HistoryEntry{ID: "b", At: now.Add(time.Microsecond), Text: "http://localhost:5173", Instance: "run", Sender: "script"}
		event := func(id string, update domain.Update, entry *domain.HistoryEntry) domain.PromptEvent {
			update.PromptID = id
			return domain.PromptEvent{Update: update, Prompt: entry}
		}
		written := domain.Update{Kind: domain.UpdateStatus, Status: domain.StatusWritten}
		check.OK(t, store.Append([]domain.PromptEvent{event("a", written, new(older)), event("b", written, new(newer)), event("unknown", written, nil)}))
		check.OK(t, store.Append([]domain.PromptEvent{
			event("a", domain.Update{Kind: domain.UpdateReply, Text: "note"}, nil),
			event("a", domain.Update{Kind: domain.UpdateUnanswered, Error: "Esc"}, nil),
		}))
		older.Status, older.Replies, older.Unanswered, newer.Status = domain.StatusWritten, []domain.Reply{{Text: "note"}}, "Esc", domain.StatusWritten

		lists := func(query domain.HistoryQuery, want ...domain.HistoryEntry) {
			t.Helper()
			check.Same(t, check.Must(store.List(query)), want, cmpopts.EquateEmpty())
		}
		lists(domain.HistoryQuery{Limit: 9}, newer, older)
		lists(domain.HistoryQuery{Limit: 1}, newer)
		lists(domain.HistoryQuery{Limit: 9, Before: &newer}, older)
		lists(domain.HistoryQuery{Limit: 9, Origin: older.Origin}, older)
		check.Same(t, check.Must(store.Find("a")), older)
		_, err := store.Find("unknown")
		check.Same(t, errors.Is(err, domain.ErrUnknownPrompt), true)

		digest, use := strings.Repeat("a7", 16), domain.IdempotencyKeyUse{PromptID: "a", At: now, Status: domain.StatusPending}
		check.OK(t, store.SaveIdempotencyKey(digest, use))
		use.Status = domain.StatusWritten
		check.OK(t, store.SaveIdempotencyKey(digest, use))
		check.Same(t, check.Must(store.FindIdempotencyKey(digest)), use)
		check.Same(t, check.Must(store.FindIdempotencyKey("a7"+strings.Repeat("0", 30))), domain.IdempotencyKeyUse{})

		check.Must(store.Clear())
		lists(domain.HistoryQuery{Limit: 9})
		check.Same(t, check.Must(store.FindIdempotencyKey(digest)), domain.IdempotencyKeyUse{})
	})
}

// opening returns the first event of a prompt of the run "run".
func opening(id string, status domain.Status) domain.PromptEvent {
	entry := domain.HistoryEntry{ID: id, At: time.Now(), Instance: "run", Sender: "script", ExpectsReply: true}
	return domain.PromptEvent{Update: domain.Update{PromptID: id, Kind: domain.UpdateStatus, Status: status}, Prompt: &entry}
}

func working(id string, change domain.WorkChange) domain.PromptEvent {
	return domain.PromptEvent{Update: domain.Update{PromptID: id, Kind: domain.UpdateStep}, Work: &change}
}

func TestHistoryJoinsTheHunksOfEachFile(t *testing.T) {
	bothSides(t, realHistory, fakeHistory, func(t *testing.T, store ports.History) {
		edit := func(id, path, hunk string) domain.PromptEvent {
			return working(id, domain.WorkChange{File: &domain.ChangedFile{Path: path}, Diff: hunk})
		}
		check.OK(t, store.Append([]domain.PromptEvent{
			opening("a", domain.StatusSeen), opening("b", domain.StatusSeen),
			edit("a", "x.go", "one\n"), edit("b", "x.go", "other\n"), edit("a", "y.go", "two\n"), edit("a", "x.go", "three\n"),
		}))
		check.Same(t, check.Must(store.Diffs("a")), map[string]string{"x.go": "one\nthree\n", "y.go": "two\n"})
		check.Same(t, check.Must(store.Diffs("unknown")), map[string]string{})
	})
}

func TestHistoryClosesTheEntriesOfARunThatHasEnded(t *testing.T) {
	bothSides(t, realHistory, fakeHistory, func(t *testing.T, store ports.History) {
		check.Same(t, store.IsRunning("run"), false)
		check.OK(t, store.Append([]domain.PromptEvent{
			opening("queued", domain.StatusQueued), opening("seen", domain.StatusSeen),
			working("seen", domain.WorkChange{Step: &domain.Step{Tool: "Bash", State: domain.StepRunning}}),
		}))
		states := func() []any {
			queued, seen := check.Must(store.Find("queued")), check.Must(store.Find("seen"))
			return []any{store.IsRunning("run"), queued.Status, queued.Unanswered, seen.Unanswered, seen.Work.Steps[0].State}
		}
		check.Same(t, states(), []any{true, domain.StatusQueued, "", "", domain.StepRunning})
		store.EndRun("run")
		check.Same(t, states(), []any{false, domain.StatusNotSent, domain.CauseQueueEnded, domain.CauseStopped, domain.StepFailed})

		check.OK(t, store.SaveIdempotencyKey(strings.Repeat("a7", 16), domain.IdempotencyKeyUse{PromptID: "a", At: time.Now(), Instance: "run"}))
		check.Same(t, store.IsRunning("run"), true)
	})
}

func TestHistoryHidesWhatAPrivateServerWrites(t *testing.T) {
	bothSides(t, realHistory, fakeHistory, func(t *testing.T, open ports.History) {
		private, digest := open.Private(), strings.Repeat("a7", 16)
		check.OK(t, open.Append([]domain.PromptEvent{opening("open", domain.StatusSeen)}))
		check.OK(t, private.Append([]domain.PromptEvent{
			opening("private", domain.StatusSeen), {Update: domain.Update{PromptID: "open", Kind: domain.UpdateReply, Text: "secret"}},
		}))
		check.OK(t, private.SaveIdempotencyKey(digest, domain.IdempotencyKeyUse{PromptID: "private", At: time.Now()}))
		sees := func(store ports.History) (seen []string) {
			for _, entry := range check.Must(store.List(domain.HistoryQuery{Limit: 9})) {
				seen = append(seen, fmt.Sprintf("%s with %d replies", entry.ID, len(entry.Replies)))
			}
			slices.Sort(seen)
			return append(seen, "key of "+check.Must(store.FindIdempotencyKey(digest)).PromptID)
		}
		check.Same(t, sees(open), []string{"open with 0 replies", "key of "})
		check.Same(t, sees(open.Private()), []string{"open with 1 replies", "private with 0 replies", "key of private"})
		check.Must(open.Clear())
		check.Same(t, sees(private), []string{"private with 0 replies", "key of private"})
		check.OK(t, open.Append([]domain.PromptEvent{opening("later", domain.StatusSeen)}))
		check.Must(private.Clear())
		check.Same(t, sees(private), []string{"key of "})
	})
}

func TestHistoryLetsOneCallerClaimKeysAtATime(t *testing.T) {
	bothSides(t, realHistory, fakeHistory, func(t *testing.T, store ports.History) {
		unlock := check.Must(store.LockIdempotencyKeys(t.Context()))
		impatient, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := store.Private().LockIdempotencyKeys(impatient)
		check.Same(t, errors.Is(err, context.DeadlineExceeded), true)
		unlock()
		check.Must(store.Private().LockIdempotencyKeys(t.Context()))()
	})
}

func TestClearingGivesThePathsOfThePromptsFiles(t *testing.T) {
	bothSides(t, realHistory, fakeHistory, func(t *testing.T, store ports.History) {
		entry := domain.HistoryEntry{ID: "a", At: time.Now(), Instance: "run", Made: []string{"/long.txt"}, Files: []domain.StoredFile{{Path: "/small.png", Original: "/big.png"}}}
		check.OK(t, store.Append([]domain.PromptEvent{{Update: domain.Update{PromptID: "a"}, Prompt: &entry}}))
		check.Same(t, check.Must(store.Clear()), []string{"/long.txt", "/small.png", "/big.png"})
	})
}
