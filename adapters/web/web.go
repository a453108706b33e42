// Package web holds the browser client and the console, embedded as they are written.
package web

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
)

//go:embed client/client.js console
var files embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; media-src blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// mediaTypes does not rely on the system's table, which on Windows may call a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// Pages returns a handler for each path: the console at /, its parts under /console/, and /client.js.
func Pages() map[string]http.Handler {
	pages := map[string]http.Handler{"/": page("console/index.html"), "/client.js": page("client/client.js")}
	parts, _ := fs.Glob(files, "console/*") // the pattern is valid
	for _, name := range parts {
		if path.Ext(name) != ".html" {
			pages["/"+name] = page(name)
		}
	}
	return pages
}

type page string

func (p page) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	content, _ := files.ReadFile(string(p)) // it is embedded
	w.Header().Set("Content-Type", mediaTypes[path.Ext(string(p))])
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Frame-Options", "DENY")
	_, _ = w.Write(content)
}
