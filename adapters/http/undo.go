package http

import (
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

const maxUndoBodyBytes = 1 << 10

// undoer is what the routes that take changes back call.
type undoer interface {
	Undo(by domain.Sender, id string, partly bool) (domain.UndoResult, error)
	Redo(by domain.Sender, id string) (domain.UndoResult, error)
}

// UndoRoutes take a prompt's changes back, and bring them back again.
func UndoRoutes(changes undoer) []route.Route {
	answer := func(w http.ResponseWriter, r *http.Request, result domain.UndoResult, err error) error {
		if err != nil {
			return aboutPrompt(r, err)
		}
		return writeJSON(w, http.StatusOK, struct {
			OK bool `json:"ok"`
			domain.UndoResult
		}{true, result})
	}
	undo := func(w http.ResponseWriter, r *http.Request) error {
		var request struct {
			Partly bool `json:"partly"`
		}
		if r.ContentLength != 0 {
			if err := readJSON(r, maxUndoBodyBytes, &request); err != nil {
				return err
			}
		}
		result, err := changes.Undo(senderOf(r), r.PathValue("id"), request.Partly)
		return answer(w, r, result, err)
	}
	redo := func(w http.ResponseWriter, r *http.Request) error {
		result, err := changes.Redo(senderOf(r), r.PathValue("id"))
		return answer(w, r, result, err)
	}
	return []route.Route{
		{Method: http.MethodPost, Path: "/prompts/{id}/undo", Serve: undo},
		{Method: http.MethodPost, Path: "/prompts/{id}/redo", Serve: redo},
	}
}
