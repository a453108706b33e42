package http

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// postHook refuses every page, so that none can forge a receipt or an answer.
func (s *Server) postHook(w http.ResponseWriter, r *http.Request) error {
	if len(r.Header.Values("Origin")) > 0 {
		return withStatus(http.StatusForbidden, errors.New("only the hook command may use this route, and no page"))
	}
	body, err := s.readText(r.Body, "", 8)
	if err != nil {
		return err
	}
	var event domain.HookEvent
	if err := domain.DecodeJSON(body, &event); err != nil {
		return fmt.Errorf("bad body: %w", err)
	}
	s.options.Prompts.Hook(event)
	return writeJSON(w, http.StatusOK, map[string]bool{"ok": true})
}

// consoleOnly refuses every other page, since these routes tell what other senders do.
func (s *Server) consoleOnly(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if origin := r.Header.Get("Origin"); origin != "" && !strings.EqualFold(origin, "http://"+r.Host) {
			return withStatus(http.StatusForbidden, errors.New("only this server's own console may use this route"))
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

func (s *Server) getPageTools(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, map[string]any{"ok": true, "registrations": s.options.PageTools()})
}

func (s *Server) getLog(w http.ResponseWriter, r *http.Request) error {
	if s.options.FollowLog == nil {
		return withStatus(http.StatusNotFound, errors.New("this server keeps no log file"))
	}
	if err := s.options.FollowLog(r.Context(), lineWriter(w)); err != nil && r.Context().Err() == nil {
		s.options.Logger.Warn("following the log failed", zap.Error(err))
	}
	return nil
}
