package approvals

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// needsUser reports whether a tool is itself a dialog. The host takes a hook's yes to one only with its input.
func needsUser(tool string) bool { return tool == domain.QuestionTool || tool == "ExitPlanMode" }

// decisionOf returns the decision that a verdict asks for, or why it does not fit the request.
func decisionOf(v domain.Verdict, r domain.Approval) (decision *domain.Decision, err error) {
	decision = &domain.Decision{Allow: v.Behavior == "allow", Message: v.Message}
	switch {
	case v.Behavior != "allow" && v.Behavior != "deny":
		return nil, errors.New(`"behavior" must be "allow" or "deny"`)
	case v.Behavior == "allow" && v.Message != "":
		return nil, errors.New(`"message" goes only with "deny": the model gets none with "allow"`)
	case len(v.Answers) > 0 && (v.Behavior != "allow" || r.Tool != domain.QuestionTool):
		return nil, errors.New(`"answers" go only with "allow", for ` + domain.QuestionTool)
	case v.Remember && (v.Behavior != "allow" || len(r.Remember) == 0):
		return nil, errors.New(`"remember" goes only with "allow", for a request that lists what to remember`)
	case v.Behavior == "allow" && r.Tool == domain.QuestionTool:
		decision.Input, err = withAnswers(r, v.Answers)
		decision.Answers = r.Questions.With(v.Answers)
	case v.Behavior == "allow" && needsUser(r.Tool):
		decision.Input = r.Input
	}
	if v.Remember {
		decision.Remember = r.Remember
	}
	return decision, err
}

// withAnswers returns a question's input with the answers in it. They must cover its questions, and nothing else.
func withAnswers(r domain.Approval, answers map[string]string) (map[string]any, error) {
	var fields map[string]jsontext.Value
	if r.Questions == "" || domain.DecodeJSON(r.Input, &fields) != nil {
		return nil, errors.New("the questions cannot be read, so answer them in the terminal")
	}
	questions := map[string]bool{}
	for _, each := range r.Questions.List() {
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
