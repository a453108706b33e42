// Package web serves the browser client and the console. It embeds the dist folders, which `make web` builds from the sources beside them.
package web

import (
	"embed"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"strings"
)

//go:embed client/dist/client.js console/dist
var files embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; media-src 'self' blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// mediaTypes does not rely on the system's table, which on Windows may call a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
	".txt": "text/plain; charset=utf-8",
}

// Pages returns a handler for each path: the console at /, its parts under /console/, /client.js and the overlay.
func Pages() map[string]http.Handler {
	pages := pagesIn(files)
	maps.Copy(pages, overlayPages())
	return pages
}

func pagesIn(built fs.FS) map[string]http.Handler {
	const console = "console/dist"
	pages := map[string]http.Handler{
		"/":          page{built, console + "/index.html"},
		"/client.js": page{built, "client/dist/client.js"},
	}
	// Walking embedded files cannot fail.
	_ = fs.WalkDir(built, console, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Ext(name) != ".html" {
			pages["/console"+strings.TrimPrefix(name, console)] = page{built, name}
		}
		return err
	})
	return pages
}

// page serves one file.
type page struct {
	files fs.FS
	name  string
}

func (p page) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	content, err := fs.ReadFile(p.files, p.name)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", mediaTypes[path.Ext(p.name)])
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Frame-Options", "DENY")
	_, _ = w.Write(content) // a reader who has left cannot be told
}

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
