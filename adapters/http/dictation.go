package http

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// dictation is what /transcribe calls.
type dictation interface {
	// CheckRecogniser says how to get one, if there is none.
	CheckRecogniser() error
	// Dictate fails with [domain.ErrNoTranscript] if the speech is not recognised, and
	// then also with [context.DeadlineExceeded] if the time ran out.
	Dictate(ctx context.Context, contentType string, recording io.Reader) (text string, err error)
}

// DictationRoutes answer with the words in a request's body.
func DictationRoutes(listener dictation) []route.Route {
	transcribe := func(w http.ResponseWriter, r *http.Request) error {
		if err := listener.CheckRecogniser(); err != nil {
			return withStatus(http.StatusNotImplemented, err)
		}
		contentType := r.Header.Get("Content-Type")
		if strings.HasPrefix(strings.ToLower(contentType), "multipart/") {
			return withStatus(http.StatusUnsupportedMediaType, errors.New("send the recording itself as the body; with curl, use --data-binary @file"))
		}
		text, err := listener.Dictate(r.Context(), contentType, r.Body)
		switch {
		case errors.Is(err, domain.ErrNoTranscript) && errors.Is(err, context.DeadlineExceeded):
			return withStatus(http.StatusGatewayTimeout, err)
		case errors.Is(err, domain.ErrNoTranscript):
			return withStatus(http.StatusUnprocessableEntity, err)
		case err != nil:
			return err
		}
		return writeJSON(w, http.StatusOK, struct {
			OK   bool   `json:"ok"`
			Text string `json:"text"`
		}{true, text})
	}
	return []route.Route{{Method: http.MethodPost, Path: "/transcribe", Serve: transcribe}}
}
