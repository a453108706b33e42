package recordings

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// serveDictation answers with the words in the request's body. It sends no prompt, and keeps no file.
func (r *Reader) serveDictation(w http.ResponseWriter, request *http.Request) error {
	if !r.CanTranscribe() {
		return route.WithStatus(http.StatusNotImplemented, ErrNoRecogniser)
	}
	contentType := request.Header.Get("Content-Type")
	if strings.HasPrefix(strings.ToLower(contentType), "multipart/") {
		return route.WithStatus(http.StatusUnsupportedMediaType, errors.New("send the recording itself as the body; with curl, use --data-binary @file"))
	}
	file, err := media.Create(r.Store, "", contentType)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := io.Copy(file, request.Body); err != nil {
		return err
	}
	if file.Size == 0 {
		return errors.New("the body is empty: send the recording as the body")
	}
	if err := file.Commit(request.Context()); err != nil {
		return err
	}
	text, err := r.Transcribe(request.Context(), file.Path)
	switch {
	case errors.Is(err, domain.ErrStopping):
		return err
	case errors.Is(err, errTooSlow):
		return route.WithStatus(http.StatusGatewayTimeout, fmt.Errorf("there is no transcript: %w", err))
	case err != nil:
		return route.WithStatus(http.StatusUnprocessableEntity, fmt.Errorf("there is no transcript: %w", err))
	}
	return route.WriteJSON(w, http.StatusOK, struct {
		OK   bool   `json:"ok"`
		Text string `json:"text"`
	}{true, text})
}
