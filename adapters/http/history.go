package http

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// conversation is what the history's routes call.
type conversation interface {
	// List returns a page of the prompts that a sender may see, newest first. A limit of zero is the usual one.
	List(ctx context.Context, sender domain.Sender, limit int, beforeID string, pattern *regexp.Regexp) ([]domain.HistoryEntry, error)
	// Running returns those that Claude works on just now.
	Running(sender domain.Sender) []domain.HistoryEntry
	Clear() error
	// Diff returns what Claude changed for a prompt, or only in one file.
	Diff(by domain.Sender, id, onlyFile string) (string, error)
	// OpenFile returns one of a prompt's files. With original, it is the image as it was sent, and not a scaled copy.
	OpenFile(id string, index int, original bool) (domain.StoredFile, io.ReadSeekCloser, error)
}

// HistoryRoutes list and clear the conversation, and serve its diffs and files.
func HistoryRoutes(history conversation) []route.Route {
	h := historyHandlers{history}
	return []route.Route{
		{Method: http.MethodGet, Path: "/prompts", Serve: h.list},
		{Method: http.MethodDelete, Path: "/prompts", Serve: h.clear, Access: route.NoPage},
		{Method: http.MethodGet, Path: "/prompts/{id}/diff", Serve: h.diff},
		{Method: http.MethodGet, Path: "/console/files/{id}/{index}", Serve: h.file, Access: route.ConsoleOnly},
	}
}

type historyHandlers struct{ history conversation }

func (h historyHandlers) list(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	limit, err := strconv.Atoi(query.Get("limit"))
	if query.Has("limit") && (err != nil || limit < 1) {
		return errors.New("?limit must be a whole number above 0")
	}
	var pattern *regexp.Regexp
	if query.Get("grep") != "" {
		if pattern, err = regexp.Compile(query.Get("grep")); err != nil {
			return fmt.Errorf("?grep: %w", err)
		}
	}
	var entries []domain.HistoryEntry
	if query.Get("running") == "true" {
		entries = h.history.Running(senderOf(r))
	} else if entries, err = h.history.List(r.Context(), senderOf(r), limit, query.Get("before"), pattern); err != nil {
		return fmt.Errorf("?before: %w", err)
	}
	return writeJSON(w, http.StatusOK, struct {
		OK      bool                  `json:"ok"`
		Prompts []domain.HistoryEntry `json:"prompts"`
	}{true, entries})
}

func (h historyHandlers) clear(w http.ResponseWriter, _ *http.Request) error {
	if err := h.history.Clear(); err != nil {
		return withStatus(http.StatusInternalServerError, fmt.Errorf("the history was not deleted: %w", err))
	}
	return writeOK(w)
}

func (h historyHandlers) diff(w http.ResponseWriter, r *http.Request) error {
	diff, err := h.history.Diff(senderOf(r), r.PathValue("id"), r.URL.Query().Get("file"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, diff) // a sender who has left cannot be told
	return nil
}

// file serves an attachment so that nothing in it can run as the console.
func (h historyHandlers) file(w http.ResponseWriter, r *http.Request) error {
	index, err := strconv.Atoi(r.PathValue("index"))
	if err != nil {
		return withStatus(http.StatusNotFound, errors.New("a prompt's files are numbered from 0"))
	}
	stored, file, err := h.history.OpenFile(r.PathValue("id"), index, r.URL.Query().Get("original") == "true")
	if err != nil {
		return withStatus(http.StatusNotFound, err)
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

// isPassive reports whether a browser only ever shows or plays this type. It would run an SVG, or any other XML.
func isPassive(mediaType string) bool {
	kind, subtype, _ := strings.Cut(mediaType, "/")
	if kind == "image" {
		return slices.Contains([]string{"png", "jpeg", "gif", "webp"}, subtype)
	}
	return (kind == "audio" || kind == "video") && !strings.Contains(subtype, "xml")
}
