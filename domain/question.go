package domain

import (
	"cmp"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// QuestionTool is the tool with which Claude asks the user something.
const QuestionTool = "AskUserQuestion"

// Questions is the JSON array that the tool was given. It is kept as text, so that it can be compared.
type Questions string

// MarshalJSON gives the array itself.
func (q Questions) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(q, "null")), nil }

// UnmarshalJSON takes the array itself.
func (q *Questions) UnmarshalJSON(data []byte) error {
	if *q = Questions(data); *q == "null" {
		*q = ""
	}
	return nil
}

// Question is one of [Questions].
type Question struct {
	Question string `json:"question"`
	// MultiSelect allows several labels in the answer, with commas between them.
	MultiSelect bool `json:"multiSelect"`
	Options     []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	} `json:"options"`
}

// List returns the questions, or none if they cannot be read.
func (q Questions) List() (questions []Question) {
	if DecodeJSON([]byte(q), &questions) != nil {
		return nil
	}
	return questions
}

// Answer is what Claude was told to one question.
type Answer struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// With returns the answers in the order of the questions. It skips a question that has none.
func (q Questions) With(answers map[string]string) (answered []Answer) {
	const longest = 4 << 10
	for _, each := range q.List() {
		if answer := answers[each.Question]; answer != "" {
			answered = append(answered, Answer{units.Head(each.Question, longest), units.Head(answer, longest)})
		}
	}
	return answered
}
