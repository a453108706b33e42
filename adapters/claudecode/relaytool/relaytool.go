// Package relaytool serves the mod that submits prompts from inside Claude Code, where pushes are dropped.
// The mod keeps one call of a tool open. The call brings its report, and is answered with the next order.
package relaytool

import (
	"context"
	"encoding/json"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// Name is the name of the MCP tool that the mod calls.
const Name = "relay"

// call is the tool's arguments.
type call struct {
	Run      string               `json:"run"`
	Number   int                  `json:"number"`
	At       int64                `json:"at"`
	State    domain.ActivityState `json:"state"`
	Refusing bool                 `json:"refusing"`
	Commands int                  `json:"commands"`
	Outcomes []struct {
		Kind  ledger.OutcomeKind `json:"kind"`
		ID    string             `json:"id"`
		Cause string             `json:"cause"`
	} `json:"outcomes"`
}

// answer is the first block of the tool's result. A prompt's tag is the second.
type answer struct {
	Submit string `json:"submit,omitzero"`
	Now    bool   `json:"now,omitzero"`
	Abort  string `json:"abort,omitzero"`
}

// New returns the tool. next takes the mod's report, and blocks until there is an order for it.
func New(next func(context.Context, ledger.RelayReport) (ledger.RelayOrder, error)) mcptool.Tool {
	run := func(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error) {
		var given call
		if err := domain.DecodeJSON(arguments, &given); err != nil {
			return nil, err
		}
		order, err := next(ctx, given.report())
		return contentOf(order), err
	}
	return mcptool.Tool{Name: Name, Description: "For the aiui relay alone.", InputSchema: json.RawMessage(`{"type":"object"}`), Caller: mcptool.Mod, Run: run}
}

func (c call) report() ledger.RelayReport {
	report := ledger.RelayReport{Run: c.Run, Number: c.Number, At: time.UnixMilli(c.At)}
	report.RelayState = ledger.RelayState{State: c.State, Refusing: c.Refusing, Commands: c.Commands}
	for _, outcome := range c.Outcomes {
		report.Outcomes = append(report.Outcomes, ledger.RelayOutcome(outcome))
	}
	return report
}

func contentOf(order ledger.RelayOrder) []domain.Content {
	head, content := answer{Abort: order.Abort}, []domain.Content{{Type: "text"}}
	if order.Submit != nil {
		head.Submit, head.Now = order.Submit.ID, order.Submit.Now
		content = append(content, domain.Content{Type: "text", Text: order.Submit.Tag()})
	}
	encoded, _ := jsonv2.Marshal(head) // ids are plain text
	content[0].Text = string(encoded)
	return content
}
