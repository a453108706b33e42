package media

import (
	"errors"
	"fmt"
	"io"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Screenshots returns the format in which a thread is one image, in one frame or many.
func Screenshots() domain.Format {
	format := domain.NewFormat(domain.RawCodec, func(thread *domain.Thread) domain.Processor[io.Reader] {
		shot := &screenshot{thread: thread}
		return func(frame domain.Frame[io.Reader]) error {
			if _, err := io.Copy(shot, frame.Payload); err != nil {
				return err
			}
			if !frame.Fin {
				return nil
			}
			// Write has not judged a file that is shorter than the longest signature.
			if imageType(shot.signature) == "" {
				return errNotAnImage
			}
			return sendAndClose(thread)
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

func (s *screenshot) Write(data []byte) (int, error) {
	if missing := signatureBytes - len(s.signature); missing > 0 {
		s.signature = append(s.signature, data[:min(missing, len(data))]...)
		if len(s.signature) == signatureBytes && imageType(s.signature) == "" {
			return 0, errNotAnImage
		}
	}
	if s.file == nil {
		file, err := s.thread.Attach("", "")
		if err != nil {
			return 0, err
		}
		s.file = file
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
			if _, err := io.Copy(destination, frame.Payload); err != nil {
				return err
			}
			if !frame.Fin {
				return nil
			}
			return sendAndClose(thread)
		}
	})
	format.Strict = true
	return format
}

const maxChunkIDBytes = 256

// attachments is the state of one thread in the attachments format.
type attachments struct {
	thread *domain.Thread
	files  map[string]io.Writer // by chunk id
}

// destination returns where a frame's payload goes: to the prompt's text if the frame has no
// chunk, and otherwise to the file with the chunk's id, which its first chunk creates.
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
	if chunk.Kind != "attachment" || chunk.ID == "" || len(chunk.ID) > maxChunkIDBytes {
		return nil, fmt.Errorf(`a chunk is {"kind":"attachment","id":"…"}, with an id of 1 to %s`, units.Bytes(maxChunkIDBytes))
	}
	if a.files[chunk.ID] == nil {
		a.files[chunk.ID], err = a.thread.Attach(chunk.Name, chunk.MIME)
	}
	return a.files[chunk.ID], err
}

// sendAndClose sends what the thread has gathered. A thread with nothing in it closes without
// a prompt, and its reply says so.
func sendAndClose(thread *domain.Thread) error {
	if err := thread.SendPrompt("", nil); err != nil && !errors.Is(err, domain.ErrEmptyPrompt) {
		return err
	}
	thread.Close()
	return nil
}
