package http

import (
	"context"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// SessionsRoutes tell the console, and no other page, of the user's sessions.
func SessionsRoutes(states func(context.Context) ([]domain.SessionState, error)) []route.Route {
	list := func(w http.ResponseWriter, r *http.Request) error {
		sessions, err := states(r.Context())
		if err != nil {
			return withStatus(http.StatusInternalServerError, err)
		}
		return writeJSON(w, http.StatusOK, map[string]any{"ok": true, "sessions": sessions})
	}
	return []route.Route{{Method: http.MethodGet, Path: "/console/sessions", Serve: list, Access: route.ConsoleOnly}}
}
