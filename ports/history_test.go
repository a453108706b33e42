package ports_test

import (
	"errors"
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
	t.Cleanup(func() { check.OK(t, store.Close()) })
	return store
}

func TestHistory(t *testing.T) {
	bothSides(t, realHistory, func(*testing.T) ports.History { return &fake.History{} }, func(t *testing.T, store ports.History) {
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

		digest, use := strings.Repeat("a7", 16), domain.KeyUse{PromptID: "a", At: now, Status: domain.StatusPending}
		check.OK(t, store.SaveKey(digest, use))
		use.Status = domain.StatusWritten
		check.OK(t, store.SaveKey(digest, use))
		check.Same(t, check.Must(store.FindKey(digest)), use)
		check.Same(t, check.Must(store.FindKey("a7"+strings.Repeat("0", 30))), domain.KeyUse{})

		check.OK(t, store.Clear())
		lists(domain.HistoryQuery{Limit: 9})
		check.Same(t, check.Must(store.FindKey(digest)), domain.KeyUse{})
	})
}
