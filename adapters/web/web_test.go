package web

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func get(t *testing.T, page http.Handler) *httptest.ResponseRecorder {
	t.Helper()
	response := httptest.NewRecorder()
	page.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	return response
}

func TestSubfolderIsNoPageAndItsFilesAre(t *testing.T) {
	pages := pagesIn(fstest.MapFS{
		"console/dist/index.html":    {Data: []byte("index")},
		"console/dist/parts/view.js": {Data: []byte("view")},
	})
	paths := slices.Sorted(maps.Keys(pages))
	if want := []string{"/", "/client.js", "/console/parts/view.js"}; !slices.Equal(paths, want) {
		t.Fatalf("the paths are %q, want %q", paths, want)
	}
	if body := get(t, pages["/console/parts/view.js"]).Body.String(); body != "view" {
		t.Errorf("the file in the subfolder is served as %q", body)
	}
	if code := get(t, pages["/client.js"]).Code; code != http.StatusInternalServerError {
		t.Errorf("a missing file is served with status %d", code)
	}
}

func TestEveryPageHasContentTypeAndPolicy(t *testing.T) {
	for path, page := range Pages() {
		response := get(t, page)
		header := response.Header()
		strict := strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'")
		if response.Code != http.StatusOK || response.Body.Len() == 0 || header.Get("Content-Type") == "" || !strict {
			t.Errorf("%s: status %d, %d bytes, headers %v", path, response.Code, response.Body.Len(), header)
		}
	}
}
