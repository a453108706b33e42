// Package web holds the browser client and the console, embedded as they are written.
package web

import "net/http"

// Pages returns a handler for each path.
func Pages() map[string]http.Handler { return nil }
