package media

import (
	"errors"
	"fmt"
	"io"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Screenshots returns the format in which a thread is one image, in one frame or many.
func Screenshots() domain.Format {
	format := domain.NewFormat(domain.RawCodec, func(thread *domain.Thread) domain.Processor[io.Reader] {
		shot := &screenshot{thread: thread}
		return func(frame domain.Frame[io.Reader]) error {
			if _, err := io.Copy(shot, frame.Payload); err != nil || !frame.Fin {
				return err
			}
			if imageType(shot.signature) == "" {
				return errNotAnImage
			}
			return finish(thread)
		}
	})
	format.Strict = true
	return format
}

// signatureBytes is the longest image signature, WebP's.
const signatureBytes = 14

// screenshot refuses anything but an image as soon as its first bytes tell.
type screenshot struct {
	thread    *domain.Thread
	signature []byte
	file      io.Writer
}

func (s *screenshot) Write(data []byte) (_ int, err error) {
	if missing := signatureBytes - len(s.signature); missing > 0 {
		s.signature = append(s.signature, data[:min(missing, len(data))]...)
		if len(s.signature) == signatureBytes && imageType(s.signature) == "" {
			return 0, errNotAnImage
		}
	}
	if s.file == nil {
		if s.file, err = s.thread.Attach("", ""); err != nil {
			return 0, err
		}
	}
	return s.file.Write(data)
}

// Attachments returns the format in which a thread is text and any number of files.
func Attachments() domain.Format {
	format := domain.NewFormat(domain.RawCodec, func(thread *domain.Thread) domain.Processor[io.Reader] {
		parts := &attachments{thread: thread, files: map[string]io.Writer{}}
		return func(frame domain.Frame[io.Reader]) error {
			destination, err := parts.destination(frame.Chunk)
			if err != nil {
				return err
			}
			if _, err := io.Copy(destination, frame.Payload); err != nil || !frame.Fin {
				return err
			}
			return finish(thread)
		}
	})
	format.Strict = true
	return format
}

type attachments struct {
	thread *domain.Thread
	files  map[string]io.Writer
}

func (a *attachments) destination(rawChunk []byte) (_ io.Writer, err error) {
	if rawChunk == nil {
		return a.thread, nil
	}
	var chunk struct {
		Kind string `json:"kind"`
		ID   string `json:"id"`
		MIME string `json:"mime"`
		Name string `json:"name"`
	}
	if err := domain.DecodeJSON(rawChunk, &chunk); err != nil {
		return nil, fmt.Errorf("bad chunk: %w", err)
	}
	if chunk.Kind != "attachment" || chunk.ID == "" || len(chunk.ID) > 256 {
		return nil, errors.New(`a chunk is {"kind":"attachment","id":"…"}, with an id of 1 to 256 bytes`)
	}
	if a.files[chunk.ID] == nil {
		a.files[chunk.ID], err = a.thread.Attach(chunk.Name, chunk.MIME)
	}
	return a.files[chunk.ID], err
}

func finish(thread *domain.Thread) error {
	if err := thread.SendPrompt("", nil); err != nil && !errors.Is(err, domain.ErrEmptyPrompt) {
		return err
	}
	thread.Close()
	return nil
}
