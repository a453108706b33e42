package http

import (
	"errors"
	"net/http"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

func (s *Server) getPageTools(w http.ResponseWriter, _ *http.Request) error {
	return route.WriteJSON(w, http.StatusOK, map[string]any{"ok": true, "registrations": s.options.PageTools()})
}

func (s *Server) getLog(w http.ResponseWriter, r *http.Request) error {
	if s.options.FollowLog == nil {
		return route.WithStatus(http.StatusNotFound, errors.New("this server keeps no log file"))
	}
	if err := s.options.FollowLog(r.Context(), route.LineWriter(w)); err != nil && r.Context().Err() == nil {
		s.options.Logger.Warn("following the log failed", zap.Error(err))
	}
	return nil
}

// getGuard tells whom the guard has refused, and whether it would admit each ?origin. Asking leaves no refusal in the log.
func (s *Server) getGuard(w http.ResponseWriter, r *http.Request) error {
	allowed := map[string]bool{}
	for _, origin := range r.URL.Query()["origin"] {
		allowed[origin] = s.guard.check(r.Host, []string{origin}) == nil
	}
	return route.WriteJSON(w, http.StatusOK, map[string]any{"ok": true, "refusedOrigins": s.refused.list(), "allowed": allowed})
}
