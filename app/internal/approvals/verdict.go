package approvals

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const questionTool = "AskUserQuestion"

// needsUser reports whether a tool is itself a dialog. The host takes a hook's yes to one only with its input.
func needsUser(tool string) bool { return tool == questionTool || tool == "ExitPlanMode" }

// StopReason is what the terminal shows, and the model reads in its next turn, when a sender stops a turn.
const StopReason = "The user stopped this work from the aiui channel. Do not take it up again unless asked to."

// Decision is the answer to a dialog, as the host reads it.
type Decision struct {
	Behavior           string         `json:"behavior"`
	Message            string         `json:"message,omitzero"`
	Interrupt          bool           `json:"interrupt,omitzero"`
	UpdatedInput       any            `json:"updatedInput,omitzero"`
	UpdatedPermissions []ruleAddition `json:"updatedPermissions,omitempty"`
}

// ruleAddition is the one kind of the host's suggestions that is passed on. Another, a mode, lets far more run than was asked about.
type ruleAddition struct {
	Type        string                  `json:"type"`
	Rules       []domain.PermissionRule `json:"rules"`
	Behavior    string                  `json:"behavior"`
	Destination string                  `json:"destination"`
}

// Interruption is the decision that denies a tool and ends its turn.
func Interruption() *Decision {
	return &Decision{Behavior: "deny", Message: StopReason, Interrupt: true}
}

// suggestedRules returns the rules that the host offers to allow.
func suggestedRules(suggestions string) (rules []domain.PermissionRule) {
	var offered []ruleAddition
	if domain.DecodeJSON([]byte(suggestions), &offered) != nil {
		return nil
	}
	for _, offer := range offered {
		if offer.Type == "addRules" && cmp.Or(offer.Behavior, "allow") == "allow" {
			rules = append(rules, offer.Rules...)
		}
	}
	return rules
}

// decisionOf returns a verdict as the host reads it, or why it does not fit the request.
func decisionOf(v domain.Verdict, r domain.Approval) (decision *Decision, err error) {
	decision = &Decision{Behavior: v.Behavior, Message: v.Message}
	switch {
	case v.Behavior != "allow" && v.Behavior != "deny":
		return nil, errors.New(`"behavior" must be "allow" or "deny"`)
	case v.Behavior == "allow" && v.Message != "":
		return nil, errors.New(`"message" goes only with "deny": the model gets none with "allow"`)
	case len(v.Answers) > 0 && (v.Behavior != "allow" || r.Tool != questionTool):
		return nil, errors.New(`"answers" go only with "allow", for ` + questionTool)
	case v.Remember && (v.Behavior != "allow" || len(r.Remember) == 0):
		return nil, errors.New(`"remember" goes only with "allow", for a request that lists what to remember`)
	case v.Behavior == "allow" && r.Tool == questionTool:
		decision.UpdatedInput, err = withAnswers(r.Input, v.Answers)
	case v.Behavior == "allow" && needsUser(r.Tool):
		decision.UpdatedInput = r.Input
	}
	if v.Remember { // any other destination would write the user's settings
		decision.UpdatedPermissions = []ruleAddition{{"addRules", r.Remember, "allow", "session"}}
	}
	return decision, err
}

// withAnswers returns a question's input with the answers in it. They must cover its questions, and nothing else.
func withAnswers(input []byte, answers map[string]string) (map[string]any, error) {
	var asked struct {
		Questions []struct {
			Question string `json:"question"`
		} `json:"questions"`
	}
	var fields map[string]jsontext.Value
	if err := errors.Join(domain.DecodeJSON(input, &asked), domain.DecodeJSON(input, &fields)); err != nil {
		return nil, fmt.Errorf("the questions cannot be read, so answer them in the terminal: %w", err)
	}
	questions := map[string]bool{}
	for _, each := range asked.Questions {
		questions[each.Question] = true
		if strings.TrimSpace(answers[each.Question]) == "" {
			return nil, fmt.Errorf(`"answers" has none for %.200q`, each.Question)
		}
	}
	if len(answers) > len(questions) {
		return nil, errors.New(`"answers" has one for a question that was not asked`)
	}
	updated := map[string]any{}
	for name, value := range fields {
		updated[name] = value
	}
	updated["answers"] = answers
	return updated, nil
}
