package web

import (
	"embed"
	"net/http"
)

//go:embed client/dist/overlay*
var overlayFiles embed.FS

// overlayPages returns a handler for the script that a page includes, for each part that loads by need, and for their licences.
func overlayPages() map[string]http.Handler {
	const folder = "client/dist"
	entries, _ := overlayFiles.ReadDir(folder) // reading embedded files cannot fail
	pages := make(map[string]http.Handler, len(entries))
	for _, entry := range entries {
		pages["/"+entry.Name()] = page{overlayFiles, folder + "/" + entry.Name()}
	}
	return pages
}
