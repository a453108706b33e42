package history

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestAScanReadsOnlyTheSegmentsThatMentionItsPrompts(t *testing.T) {
	store := open(t, t.TempDir())
	reply := func(text string) {
		check.OK(t, store.Append([]domain.PromptEvent{{Update: domain.Update{Kind: domain.UpdateReply, PromptID: "0", Text: text}}}))
	}
	for i := range 4 { // each fills a segment
		check.OK(t, store.Append([]domain.PromptEvent{sent(fmt.Sprint(i), "run", strings.Repeat("x", segmentBytes))}))
	}
	reply("late")
	newest := check.Must(store.List(domain.HistoryQuery{Limit: 3})) // now every segment is known
	reply("later")
	want := []domain.Reply{{Text: "late"}, {Text: "later"}}
	check.Same(t, check.Must(store.List(domain.HistoryQuery{Limit: 1, Before: &newest[2]}))[0].Replies, want)
	check.Same(t, check.Must(store.Find("0")).Replies, want)

	var read []bool
	check.Must(store.read(func(s *scan) ([]domain.HistoryEntry, error) {
		for index := range s.segments {
			read = append(read, check.Must(s.readMentioning(index, checksumsOf("0"))) != nil)
		}
		return nil, nil
	}))
	check.Same(t, read, []bool{true, false, false, false, true})
}
