package cli

import (
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// logSearchRoute gives the console a prompt's or a thread's lines, from any kept log of the project.
func logSearchRoute(logDir, projectDir string) app.Extension {
	refuse := func(w http.ResponseWriter, code int, message string) {
		_ = route.WriteJSON(w, code, map[string]any{"ok": false, "error": message}) // it always encodes
	}
	search := func(w http.ResponseWriter, r *http.Request) {
		prompt, thread := r.URL.Query().Get("prompt"), r.URL.Query().Get("thread")
		if prompt == "" && thread == "" {
			refuse(w, http.StatusBadRequest, "name a ?prompt or a ?thread")
			return
		}
		found, writeLine := false, route.LineWriter(w)
		_ = logs.Story(r.Context(), logDir, projectDir, prompt, thread, func(line []byte) error { // an error means that the client has left
			found = true
			return writeLine(line)
		})
		if !found {
			refuse(w, http.StatusNotFound, "no kept log mentions it")
		}
	}
	return func(*app.Server) app.Additions {
		return app.Additions{Routes: []app.Route{{Path: "/console/log/search", Handler: http.HandlerFunc(search), ConsoleOnly: true}}}
	}
}
