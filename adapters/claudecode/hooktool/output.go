package hooktool

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// stopReason is what the terminal shows, and the model reads in its next turn, when a sender stops a turn.
const stopReason = "The user stopped this work from the aiui channel. Do not take it up again unless asked to."

// outputOf returns a decision, or else an order, as the host reads it from an event's hook.
func outputOf(order turns.Order, decision *domain.Decision, event string) []domain.Content {
	var output map[string]any
	switch {
	case decision != nil:
		output = decisionOutput(*decision)
	case order.Block:
		output = map[string]any{"decision": "block", "reason": "The sender of this prompt has withdrawn it."}
	case order.Halt && event == "PermissionRequest": // it ignores "continue"
		output = decisionOutput(domain.Decision{Interrupt: true})
	case order.Halt:
		output = map[string]any{"continue": false, "stopReason": stopReason}
		if event == "PreToolUse" { // "continue" alone would still run the tool
			output["hookSpecificOutput"] = map[string]any{"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": stopReason}
		}
	case newsOf(order) != "":
		output = map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": event, "additionalContext": newsOf(order)}}
	default:
		return nil
	}
	encoded, _ := json.Marshal(output, jsontext.AllowInvalidUTF8(true)) // a tool's input was checked when its dialog was listed
	return []domain.Content{{Type: "text", Text: string(encoded)}}
}

// newsOf returns what an order has to tell the model, or "".
func newsOf(order turns.Order) string {
	var news []string
	if len(order.Withdrawn) > 0 {
		news = append(news, "The user has withdrawn the aiui prompt with prompt_id "+strings.Join(order.Withdrawn, ", and that with prompt_id ")+
			". Do no more for it, and send no reply to it. Carry on with anything else that you were asked.")
	}
	if len(order.Undone) > 0 {
		news = append(news, "The user has undone your changes to these files, which are now as they were before you made them: "+listOf(order.Undone)+
			". Read them again before you edit them, and do not make those changes again unless asked to.")
	}
	if len(order.Redone) > 0 {
		news = append(news, "The user has brought back your undone changes to these files: "+listOf(order.Redone)+". Read them again before you edit them.")
	}
	return strings.Join(news, "\n")
}

func listOf(paths []string) string {
	const most = 100
	list := fmt.Sprintf("%q", paths[:min(len(paths), most)])
	if len(paths) > most {
		list += fmt.Sprintf(" and %d more", len(paths)-most)
	}
	return list
}
