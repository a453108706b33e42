package http

import (
	"context"
	"errors"
	"net/http"

	"go.uber.org/zap"
)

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

// getGuard tells whom the guard has refused, and whether it would admit each ?origin. Asking leaves no refusal in the log.
func (s *Server) getGuard(w http.ResponseWriter, r *http.Request) error {
	allowed := map[string]bool{}
	for _, origin := range r.URL.Query()["origin"] {
		allowed[origin] = s.guard.check(r.Host, []string{origin}) == nil
	}
	return writeJSON(w, http.StatusOK, map[string]any{"ok": true, "refusedOrigins": s.refused.list(), "allowed": allowed})
}

// LogSearch returns a handler that streams the log lines of a ?prompt or a ?thread, as search emits them.
func LogSearch(search func(ctx context.Context, prompt, thread string, emit func(line []byte) error) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(code int, message string) {
			_ = writeJSON(w, code, map[string]any{"ok": false, "error": message}) // it always encodes
		}
		prompt, thread := r.URL.Query().Get("prompt"), r.URL.Query().Get("thread")
		if prompt == "" && thread == "" {
			refuse(http.StatusBadRequest, "name a ?prompt or a ?thread")
			return
		}
		found, writeLine := false, lineWriter(w)
		_ = search(r.Context(), prompt, thread, func(line []byte) error { // an error means that the client has left
			found = true
			return writeLine(line)
		})
		if !found {
			refuse(http.StatusNotFound, "no kept log mentions it")
		}
	})
}

// Launch returns a handler that tells doctor whether the session got its hooks on the command line, where doctor cannot see them.
func Launch(hooks bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = writeJSON(w, http.StatusOK, struct { // it always encodes
			OK    bool `json:"ok"`
			Hooks bool `json:"hooks"`
		}{true, hooks})
	})
}
