package web

import (
	"embed"
	"net/http"
)

//go:embed client/dist/overlay.js client/dist/overlay-panel.js client/dist/overlay-panel.js.LEGAL.txt
var overlayFiles embed.FS

// overlayPages returns a handler for the script that a page includes, the part that it loads on first use, and that part's licences.
func overlayPages() map[string]http.Handler {
	return map[string]http.Handler{
		"/overlay.js":                 page{overlayFiles, "client/dist/overlay.js"},
		"/overlay-panel.js":           page{overlayFiles, "client/dist/overlay-panel.js"},
		"/overlay-panel.js.LEGAL.txt": page{overlayFiles, "client/dist/overlay-panel.js.LEGAL.txt"},
	}
}
