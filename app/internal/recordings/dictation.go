package recordings

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// CheckRecogniser says how to get one, if there is none.
func (r *Reader) CheckRecogniser() error {
	if !r.CanTranscribe() {
		return ErrNoRecogniser
	}
	return nil
}

// Dictate returns the words in a recording. It sends no prompt, and keeps no file.
func (r *Reader) Dictate(ctx context.Context, contentType string, recording io.Reader) (string, error) {
	file, err := media.Create(r.Store, "", contentType)
	if err != nil {
		return "", err
	}
	defer file.Discard()
	if _, err := io.Copy(file, recording); err != nil {
		return "", err
	}
	if file.Size == 0 {
		return "", errors.New("the body is empty: send the recording as the body")
	}
	if err := file.Commit(ctx); err != nil {
		return "", err
	}
	text, err := r.Transcribe(ctx, file.Path)
	if err != nil && !errors.Is(err, domain.ErrStopping) {
		err = fmt.Errorf("%w: %w", domain.ErrNoTranscript, err)
	}
	return text, err
}
