package http

import (
	"context"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// maxIDBytes keeps a made-up id from filling the log.
const maxIDBytes = 64

// stopper is what the route that stops a prompt calls.
type stopper interface {
	Stop(ctx context.Context, by domain.Sender, id string) (domain.StopState, error)
}

// StopRoutes let a sender stop a prompt.
func StopRoutes(prompts stopper) []route.Route {
	stop := func(w http.ResponseWriter, r *http.Request) error {
		state, err := prompts.Stop(r.Context(), senderOf(r), r.PathValue("id"))
		if err != nil {
			return &promptError{error: err, id: units.Head(r.PathValue("id"), maxIDBytes)}
		}
		return writeJSON(w, http.StatusOK, struct {
			OK    bool             `json:"ok"`
			State domain.StopState `json:"state"`
		}{true, state})
	}
	return []route.Route{{Method: http.MethodPost, Path: "/prompts/{id}/stop", Serve: stop}}
}
