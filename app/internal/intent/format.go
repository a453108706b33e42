// Package intent is the format intent-v1, which the npm package's overlay sends. A thread is
// one turn of speech, screenshots and corrections, and becomes one prompt.
//
// Later revisions of the overlay add to the format, so unknown events, fields and chunks are ignored.
package intent

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxJSONBytes is generous because a shot's event holds the whole picture again.
	maxJSONBytes = 100 << 20
	// maxTurnBytes bounds what a turn keeps in memory. Each thing kept counts for itemBytes
	// more than its text, which also bounds the work of applying corrections.
	maxTurnBytes = 1 << 20
	itemBytes    = 256
)

var errRealtime = errors.New("this server has no realtime voice: choose a tier that transcribes")

// Format returns the format. Paths in a prompt are relative to dir, and JSON that is arriving counts against buffered.
func Format(dir string, buffered *budget.Budget) domain.Format {
	kept := budget.New("unfinished intent-v1 turns")
	format := domain.NewFormat(domain.RawCodec, func(thread *domain.Thread) domain.Processor[io.Reader] {
		t := &turn{thread: thread, dir: dir, buffered: buffered, kept: kept, settings: settingsOf(thread.Meta()), utterances: map[int]*utterance{}}
		thread.OnEnd(func() { kept.Adjust(-t.keptBytes) })
		return t.process
	})
	// The overlay sends its fin even after a refusal, and must not get a prompt with a gap in it.
	format.Strict = true
	return format
}

// settings are those of the page's that matter here. The zero value is the overlay's default.
type settings struct {
	Transcriber      string `json:"transcriber"`
	Corrector        string `json:"corrector"`
	CorrectionPolicy string `json:"correctionPolicy"`
	Submode          string `json:"submode"`
}

func settingsOf(helloMeta []byte) settings {
	var meta struct {
		Intent settings `json:"intent"`
	}
	_ = domain.DecodeJSON(helloMeta, &meta) // as for the rest of a hello's meta, a wrong shape is ignored
	return meta.Intent
}

// turn is the state of one thread.
type turn struct {
	thread   *domain.Thread
	dir      string
	settings settings

	buffered, kept *budget.Budget
	keptBytes      int

	sentence    []item
	corrections []correction
	utterances  map[int]*utterance // by segment
	selection   selection
	// correcting is set while the overlay's correction editor is open.
	correcting bool
	cancelled  bool
}

func (t *turn) process(frame domain.Frame[io.Reader]) error {
	if t.settings.Submode == "realtime" {
		return errRealtime
	}
	if frame.Chunk != nil {
		if err := t.receive(frame.Chunk, frame.Payload); err != nil {
			return err
		}
	}
	if !frame.Fin {
		return nil
	}
	if err := t.send(); err != nil {
		return err
	}
	t.thread.Close()
	return nil
}

func (t *turn) receive(rawChunk []byte, payload io.Reader) error {
	var chunk struct {
		Kind string `json:"kind"`
		ID   any    `json:"id"` // a later kind of chunk may have a number
		MIME string `json:"mime"`
	}
	if err := domain.DecodeJSON(rawChunk, &chunk); err != nil {
		return fmt.Errorf("bad chunk: %w", err)
	}
	id, _ := chunk.ID.(string)
	number, isSpeech := strings.CutPrefix(id, "seg_")
	segment, err := strconv.Atoi(number)
	isSpeech = isSpeech && err == nil
	switch {
	case chunk.Kind == "events":
		return t.receiveEvents(payload)
	case chunk.Kind == "context":
		return t.receiveContext(payload)
	case chunk.Kind == "attachment" && isSpeech:
		return t.receiveRecording(segment, chunk.MIME, payload)
	case chunk.Kind == "attachment":
		return t.receivePicture(id, chunk.MIME, payload)
	case chunk.Kind == "audio" && isSpeech:
		return t.receiveSamples(segment, payload)
	}
	return nil
}

func (t *turn) decode(payload io.Reader, target any) error {
	data, err := t.buffered.ReadAll(nil, payload, maxJSONBytes)
	if err != nil {
		return err
	}
	if err := domain.DecodeJSON(data, target); err != nil {
		return fmt.Errorf("bad payload: %w", err)
	}
	return nil
}

// keep accounts for one more thing that the turn holds in memory.
func (t *turn) keep(bytes int) error {
	bytes += itemBytes
	if t.keptBytes+bytes > maxTurnBytes {
		return fmt.Errorf("%w: a turn's words and events may be %s", domain.ErrLimit, units.Bytes(maxTurnBytes))
	}
	if err := t.kept.Reserve(bytes); err != nil {
		return err
	}
	t.keptBytes += bytes
	return nil
}

// release undoes a keep, for a thing that another replaces.
func (t *turn) release(bytes int) {
	t.kept.Adjust(-bytes - itemBytes)
	t.keptBytes -= bytes + itemBytes
}

// attach adds a file to the prompt, and writes its first bytes.
func (t *turn) attach(mediaType string, content io.Reader) (*prompts.Attachment, error) {
	writer, err := t.thread.Attach("", mediaType)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(writer, content)
	return writer.(*prompts.Attachment), err
}

// pushEvents shows events in the overlay. It ignores a failure, which means that the overlay has left.
func (t *turn) pushEvents(events ...any) {
	_ = t.thread.Push("lowered", map[string]any{"events": events})
}

// pushError shows a toast.
func (t *turn) pushError(message string) {
	_ = t.thread.Push("error", map[string]any{"message": message, "source": "transcription"})
}
