package http

import (
	"context"
	"errors"
	"net/http"

	"go.uber.org/zap"
)

var errNoLog = withStatus(http.StatusNotFound, errors.New("this server keeps no log file"))

func (s *Server) getPageTools(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, map[string]any{"ok": true, "registrations": s.options.PageTools()})
}

func (s *Server) getLog(w http.ResponseWriter, r *http.Request) error {
	if s.options.FollowLog == nil {
		return errNoLog
	}
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	if r.URL.Query().Get("follow") == "false" { // the recent lines come all the same
		stop()
	}
	if err := s.options.FollowLog(ctx, lineWriter(w)); err != nil && ctx.Err() == nil {
		s.options.Logger.Warn("following the log failed", zap.Error(err))
	}
	return nil
}

// getGuard tells whom the guard has refused, and whether it would admit each ?origin. Asking leaves no refusal in the log.
func (s *Server) getGuard(w http.ResponseWriter, r *http.Request) error {
	allowed := map[string]bool{}
	for _, origin := range r.URL.Query()["origin"] {
		allowed[origin] = s.checkPage(r, []string{origin}) == nil
	}
	return writeJSON(w, http.StatusOK, map[string]any{"ok": true, "refusedOrigins": s.refused.list(), "allowed": allowed})
}

// searchLog streams the log lines of a ?prompt or a ?thread.
func (s *Server) searchLog(w http.ResponseWriter, r *http.Request) error {
	if s.options.SearchLog == nil {
		return errNoLog
	}
	prompt, thread := r.URL.Query().Get("prompt"), r.URL.Query().Get("thread")
	if prompt == "" && thread == "" {
		return errors.New("name a ?prompt or a ?thread")
	}
	found, writeLine := false, lineWriter(w)
	_ = s.options.SearchLog(r.Context(), prompt, thread, func(line []byte) error { // an error means that the client has left
		found = true
		return writeLine(line)
	})
	if !found {
		return withStatus(http.StatusNotFound, errors.New("no kept log mentions it"))
	}
	return nil
}

// getLaunch tells doctor whether the session got its hooks on the command line, where doctor cannot see them.
func (s *Server) getLaunch(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, map[string]bool{"ok": true, "hooks": s.options.Launched})
}
