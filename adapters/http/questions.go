package http

import (
	"context"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// answerer is what the route that answers Claude's questions calls.
type answerer interface {
	Answer(ctx context.Context, by domain.Sender, promptID string, answers map[string]string) error
}

// QuestionRoutes let a sender answer what Claude asks in its prompt's turn.
func QuestionRoutes(questions answerer) []route.Route {
	answer := func(w http.ResponseWriter, r *http.Request) error {
		var body struct {
			Answers map[string]string `json:"answers"`
		}
		if err := readJSON(r, maxVerdictBytes, &body); err != nil {
			return err
		}
		if err := questions.Answer(r.Context(), senderOf(r), r.PathValue("id"), body.Answers); err != nil {
			return aboutPrompt(r, err)
		}
		return writeOK(w)
	}
	return []route.Route{{Method: http.MethodPost, Path: "/prompts/{id}/answer", Serve: answer}}
}
