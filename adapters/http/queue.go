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
	Stop(ctx context.Context, by domain.Sender, id string) (domain.StopResult, error)
}

// queue is what the route that sends a prompt ahead calls.
type queue interface {
	SendNow(ctx context.Context, by domain.Sender, id string) (domain.Status, error)
}

// QueueRoutes let a sender stop a prompt, or send a queued one ahead.
func QueueRoutes(stopper stopper, queue queue) []route.Route {
	stop := func(w http.ResponseWriter, r *http.Request) error {
		result, err := stopper.Stop(r.Context(), senderOf(r), r.PathValue("id"))
		if err != nil {
			return aboutPrompt(r, err)
		}
		return writeJSON(w, http.StatusOK, struct {
			OK bool `json:"ok"`
			domain.StopResult
		}{true, result})
	}
	send := func(w http.ResponseWriter, r *http.Request) error {
		status, err := queue.SendNow(r.Context(), senderOf(r), r.PathValue("id"))
		if err != nil {
			return aboutPrompt(r, err)
		}
		return writeJSON(w, http.StatusOK, struct {
			OK     bool          `json:"ok"`
			Status domain.Status `json:"status"`
		}{true, status})
	}
	return []route.Route{
		{Method: http.MethodPost, Path: "/prompts/{id}/stop", Serve: stop},
		{Method: http.MethodPost, Path: "/prompts/{id}/send", Serve: send},
	}
}

// aboutPrompt adds the id in a request's path to its error.
func aboutPrompt(r *http.Request, err error) error {
	return &promptError{error: err, id: units.Head(r.PathValue("id"), maxIDBytes)}
}
