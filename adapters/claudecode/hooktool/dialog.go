package hooktool

import (
	"cmp"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// ruleAddition is a suggestion of the host's to allow some rules. Its suggestions to change
// the permission mode are ignored, since those would allow far more than the dialog asks about.
type ruleAddition struct {
	Type        string                  `json:"type"`
	Rules       []domain.PermissionRule `json:"rules"`
	Behavior    string                  `json:"behavior"`
	Destination string                  `json:"destination"`
}

// approval returns the tool of an event as a permission dialog would show it.
func (in Input) approval(event turns.Event) domain.Approval {
	approval := domain.Approval{Tool: event.Tool, Input: []byte(in.Field("tool_input")), Subagent: event.Agent != ""}
	var offered []ruleAddition
	if event.Kind != turns.Asked || domain.DecodeJSON([]byte(in.Field("permission_suggestions")), &offered) != nil {
		return approval
	}
	for _, offer := range offered {
		if offer.Type == "addRules" && cmp.Or(offer.Behavior, "allow") == "allow" {
			approval.Remember = append(approval.Remember, offer.Rules...)
		}
	}
	return approval
}

// decisionOutput returns the answer to a dialog as the host reads it.
func decisionOutput(d domain.Decision) map[string]any {
	decision := struct {
		Behavior           string         `json:"behavior"`
		Message            string         `json:"message,omitzero"`
		Interrupt          bool           `json:"interrupt,omitzero"`
		UpdatedInput       any            `json:"updatedInput,omitzero"`
		UpdatedPermissions []ruleAddition `json:"updatedPermissions,omitempty"`
	}{Behavior: "deny", Message: d.Message, Interrupt: d.Interrupt, UpdatedInput: d.Input}
	if d.Allow {
		decision.Behavior = "allow"
	}
	if d.Interrupt {
		decision.Message = stopReason
	}
	if len(d.Remember) > 0 { // any other destination would write the user's settings
		decision.UpdatedPermissions = []ruleAddition{{"addRules", d.Remember, "allow", "session"}}
	}
	return map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": "PermissionRequest", "decision": decision}}
}
