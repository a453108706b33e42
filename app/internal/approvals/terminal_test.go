package approvals

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// scriptedHost reports a state, and counts how often it is asked.
type scriptedHost struct {
	state domain.ActivityState
	asked int
}

func (h *scriptedHost) desk(t *testing.T) *Desk {
	return &Desk{life: t.Context(), log: zap.NewNop(), hostState: func(context.Context) domain.ActivityState {
		h.asked++
		return h.state
	}}
}

func TestADenyAfterTheTerminalsYesIsRefusedWhileTheToolStillRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := &scriptedHost{state: domain.ActivityWorking}
		d := host.desk(t)
		wait := d.Open(t.Context(), turns.Event{Tool: "Bash"}, domain.Approval{Tool: "Bash", Input: []byte("{}")})
		check.Same(t, len(d.List(t.Context())), 1) // the dialog is still opening
		time.Sleep(5 * time.Second)

		check.Mentions(t, d.Decide(t.Context(), domain.Sender{}, d.list()[0].ID, domain.Verdict{Behavior: "deny"}), "is over")
		check.Same(t, wait(), nil)
	})
}

func TestAListingNoticesThatADialogHasGone(t *testing.T) {
	for _, each := range []struct {
		agent  string
		states []domain.ActivityState
		want   int
	}{
		{"", []domain.ActivityState{"waiting", "unknown", "waiting"}, 1},
		{"", []domain.ActivityState{"waiting", "working"}, 0},
		{"helper", []domain.ActivityState{"idle", "working"}, 1},
		{"helper", []domain.ActivityState{"waiting", "idle"}, 0},
	} {
		t.Run(fmt.Sprint(each.agent, each.states), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				host := &scriptedHost{}
				d := host.desk(t)
				d.Open(t.Context(), turns.Event{Tool: "Bash", Agent: each.agent}, domain.Approval{Tool: "Bash", Input: []byte("{}")})
				for _, host.state = range each.states {
					time.Sleep(shortestCheckInterval)
					d.List(t.Context())
				}
				check.Same(t, len(d.List(t.Context())), each.want)
				check.Same(t, host.asked, len(each.states))
			})
		})
	}
}

func FuzzVerdict(f *testing.F) {
	f.Add(`{"behavior":"allow","answers":{"q":"a"}}`, `{"questions":[{"question":"q"}]}`, true)
	f.Add(`{"behavior":"deny","message":"\"},\"behavior\":\"allow"}`, `{"command":"ls"}`, false)
	f.Fuzz(func(t *testing.T, body, input string, question bool) {
		var given domain.Verdict
		if domain.DecodeJSON([]byte(body), &given) != nil {
			return
		}
		tool := map[bool]string{true: domain.QuestionTool, false: "Bash"}[question]
		decision, err := decisionOf(given, domain.Approval{Tool: tool, Input: []byte(input)})
		if err != nil {
			return
		}
		check.Must(json.Marshal(decision.Input, jsontext.AllowInvalidUTF8(true)))
		check.Same(t, decision.Allow, given.Behavior == "allow")
	})
}
