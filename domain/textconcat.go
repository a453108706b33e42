package domain

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// TextConcat returns the format "text-concat": payloads are {"text": …}, and a
// thread's chunks are joined into one prompt at its fin.
func TextConcat() Format {
	return NewFormat(decodeTextChunk, func(thread *Thread) Processor[textChunk] {
		return (&textJoiner{thread: thread}).process
	})
}

type textChunk struct{ text, selection rawjson.Value }

func decodeTextChunk(payload io.Reader) (textChunk, error) {
	data, err := wholePayload(payload)
	if err != nil {
		return textChunk{}, err
	}
	members, err := rawjson.Parse(data, make(rawjson.Object, 0, 2))
	if err != nil {
		// An empty payload and null are chunks with no text.
		var object *struct{}
		if isBlank(data) || DecodeJSON(data, &object) == nil && object == nil {
			return textChunk{}, nil
		}
		return textChunk{}, fmt.Errorf(`a text-concat payload is {"text":"…"}, and this is %w`, err)
	}
	chunk := textChunk{text: members.Get("text"), selection: members.Get("selection")}
	if chunk.text != nil && !chunk.text.IsString() {
		return textChunk{}, errors.New(`"text" must be a string`)
	}
	return chunk, nil
}

// textJoiner is the processor of one thread. It changes its fields only once a frame has
// succeeded, so that a refused frame leaves the thread as it was.
type textJoiner struct {
	thread    *Thread
	selection pageContext
	// half is the escape of a leading surrogate that ended the previous chunk.
	// JavaScript slices strings by UTF-16 unit, so its partner may open the next.
	half []byte
}

func (j *textJoiner) process(frame Frame[textChunk]) error {
	quoted, half := j.rejoin(frame.Payload.text, frame.Fin)
	selection := j.selection
	// A new selection replaces the last, null clears it, and one of the wrong shape is ignored.
	if frame.Payload.selection != nil {
		if latest := selectionOf(frame.Payload.selection); len(latest) > 0 || frame.Payload.selection.Absent() {
			selection = latest
		}
	}
	if frame.Fin {
		if err := j.thread.SendPrompt(quoted.Text(), selection); err != nil && !errors.Is(err, ErrEmptyPrompt) {
			return err
		}
		j.thread.Close()
		return nil
	}
	if _, err := j.thread.Write(quoted.Unquoted()); err != nil {
		return err
	}
	j.half, j.selection = half, selection
	return nil
}

const escapeBytes = len(`\ud83d`)

// rejoin puts the previous chunk's half of a surrogate pair in front of a JSON string. Unless
// this is the last chunk, it also takes off a half that ends the string, and returns it to be
// kept. It works on the escaped text, since decoding would turn each half into U+FFFD.
func (j *textJoiner) rejoin(quoted rawjson.Value, last bool) (whole rawjson.Value, half []byte) {
	if quoted == nil {
		quoted = rawjson.Value(`""`)
	}
	if j.half != nil {
		quoted = slices.Concat(quoted[:1], j.half, quoted[1:])
	}
	end := len(quoted) - 1
	if last || !endsInLeadingSurrogate(quoted[1:end]) {
		return quoted, nil
	}
	return slices.Concat(quoted[:end-escapeBytes], quoted[end:]), bytes.Clone(quoted[end-escapeBytes : end])
}

// endsInLeadingSurrogate reports whether the inside of a JSON string ends in an escape from
// \ud800 to \udbff.
func endsInLeadingSurrogate(escaped []byte) bool {
	start := len(escaped) - escapeBytes
	if start < 0 || escaped[start] != '\\' {
		return false
	}
	// After an odd number of backslashes, this one is itself escaped.
	if before := start - len(bytes.TrimRight(escaped[:start], `\`)); before%2 == 1 {
		return false
	}
	unit := string(bytes.ToLower(escaped[start+1:]))
	return unit >= "ud800" && unit <= "udbff"
}
