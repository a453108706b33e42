package history

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

const (
	defaultPageLength = 50
	maxPageLength     = 500
	// maxPageBytes cuts a page of long prompts short. The next page goes on from there.
	maxPageBytes = 8 << 20
)

type routes struct {
	recorder *Recorder
	feed     *feed
}

// visibleOrigin returns the one origin whose prompts a caller may see, or "" for all.
func visibleOrigin(caller route.Caller) string {
	if caller.Console {
		return ""
	}
	return caller.Origin
}

func (s routes) list(w http.ResponseWriter, r *http.Request) error {
	query, err := s.readQuery(r)
	if err != nil {
		return err
	}
	entries, size := s.recorder.list(query), 0
	for i, entry := range entries {
		size += sizeOf(entry)
		if size > maxPageBytes {
			entries = entries[:i+1]
			break
		}
	}
	return route.WriteJSON(w, http.StatusOK, struct {
		OK      bool                  `json:"ok"`
		Prompts []domain.HistoryEntry `json:"prompts"`
	}{true, entries})
}

func (s routes) readQuery(r *http.Request) (domain.HistoryQuery, error) {
	query, given := domain.HistoryQuery{Limit: defaultPageLength, EnoughBytes: maxPageBytes, Origin: visibleOrigin(route.CallerOf(r.Context()))}, r.URL.Query()
	if given.Has("limit") {
		limit, err := strconv.Atoi(given.Get("limit"))
		if err != nil || limit < 1 {
			return query, errors.New("?limit must be a whole number above 0")
		}
		query.Limit = min(limit, maxPageLength)
	}
	if id := given.Get("before"); id != "" {
		before, err := s.recorder.Find(id)
		if err != nil {
			return query, fmt.Errorf("?before: %w", err)
		}
		query.Before = &before
	}
	return query, nil
}

func (s routes) clear(w http.ResponseWriter, _ *http.Request) error {
	if err := s.recorder.clear(); err != nil {
		return route.WithStatus(http.StatusInternalServerError, fmt.Errorf("the history was not deleted: %w", err))
	}
	s.feed.closeAll("the history was deleted")
	return route.WriteJSON(w, http.StatusOK, map[string]bool{"ok": true})
}

// file serves an attachment so that nothing in it can run as the console.
func (s routes) file(w http.ResponseWriter, r *http.Request) error {
	entry, err := s.recorder.Find(r.PathValue("id"))
	if err != nil {
		return err
	}
	index, err := strconv.Atoi(r.PathValue("index"))
	if err != nil || index < 0 || index >= len(entry.Files) {
		return route.WithStatus(http.StatusNotFound, fmt.Errorf("the prompt has %d files, numbered from 0", len(entry.Files)))
	}
	stored := entry.Files[index]
	file, err := openRegular(stored.Path)
	if err != nil {
		return route.WithStatus(http.StatusNotFound, fmt.Errorf("%q is no longer stored", stored.Name))
	}
	defer file.Close()

	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	mediaType, disposition := "application/octet-stream", "attachment"
	if isPassive(stored.Type) {
		mediaType, disposition = stored.Type, "inline"
	}
	header.Set("Content-Type", mediaType)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": stored.Name}))
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}

// openRegular refuses a link or a device that has taken a stored file's place.
func openRegular(path string) (*os.File, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.Open(path)
}

// isPassive reports whether a browser only ever shows or plays this type. It would run an SVG, or any other XML.
func isPassive(mediaType string) bool {
	kind, subtype, _ := strings.Cut(mediaType, "/")
	if kind == "image" {
		return slices.Contains([]string{"png", "jpeg", "gif", "webp"}, subtype)
	}
	return (kind == "audio" || kind == "video") && !strings.Contains(subtype, "xml")
}
