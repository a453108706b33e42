package hooks

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/approvals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// outputOf returns an order as the host reads it from an event's hook, or "" for none.
func outputOf(order turns.Order, event string) string {
	halt := map[string]any{"continue": false, "stopReason": approvals.StopReason}
	switch {
	case order.Block:
		return encode(map[string]any{"decision": "block", "reason": "The sender of this prompt has withdrawn it."})
	case order.Halt && event == "PermissionRequest": // it ignores "continue"
		return decisionOutput(approvals.Interruption())
	case order.Halt && event == "PreToolUse": // "continue" alone would still run the tool
		halt["hookSpecificOutput"] = map[string]any{"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": approvals.StopReason}
		return encode(halt)
	case order.Halt:
		return encode(halt)
	case len(order.Withdrawn) > 0:
		news := "The user has withdrawn the aiui prompt with prompt_id " + strings.Join(order.Withdrawn, ", and that with prompt_id ") +
			". Do no more for it, and send no reply to it. Carry on with anything else that you were asked."
		return encode(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": event, "additionalContext": news}})
	}
	return ""
}

func decisionOutput(decision *approvals.Decision) string {
	return encode(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": "PermissionRequest", "decision": decision}})
}

func encode(output map[string]any) string {
	encoded, _ := json.Marshal(output, jsontext.AllowInvalidUTF8(true)) // the desk has checked the only JSON that is passed through
	return string(encoded)
}
