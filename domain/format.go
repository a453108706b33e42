package domain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// Format is what a /ws connection speaks: a codec and a processor factory.
// Make one with [NewFormat].
type Format struct {
	// Strict makes any refused frame fail its thread, so that nothing with a gap
	// in it is ever sent. A fin that only the host held up can still be retried.
	Strict bool

	newHandler func(*Thread) frameHandler
}

// frameHandler decodes a frame and passes it to one thread's processor. It hides the
// payload's type, so that formats of different types fit in one map.
type frameHandler func(*payload, Envelope) error

// Codec decodes one frame's payload. An error refuses the frame and leaves its thread as it was.
type Codec[P any] func(payload io.Reader) (P, error)

// Frame is one data frame, decoded.
type Frame[P any] struct {
	Payload P
	// Fin marks the sender's last frame. The thread stays open until [Thread.Close].
	Fin bool
	// Chunk is the envelope's chunk, or nil. It must not be changed.
	Chunk json.RawMessage
}

// Processor handles one thread's frames, one call at a time. An error or a
// panic refuses the frame. If that happens with a streamed payload partly read,
// the thread is abandoned; otherwise it stays open.
type Processor[P any] func(Frame[P]) error

// NewFormat pairs a codec with a function that is called for each new thread.
func NewFormat[P any](codec Codec[P], newProcessor func(*Thread) Processor[P]) Format {
	return Format{newHandler: func(thread *Thread) frameHandler {
		process := newProcessor(thread)
		return func(p *payload, envelope Envelope) error {
			value, err := decodeWith(codec, p)
			if err != nil {
				return err
			}
			return process(Frame[P]{Payload: value, Fin: envelope.Fin, Chunk: envelope.Chunk})
		}
	}}
}

// RawCodec passes the payload on undecoded. The reader streams from the socket, so a payload
// of any size needs no memory; it is valid until the processor returns.
func RawCodec(payload io.Reader) (io.Reader, error) { return payload, nil }

// JSONCodec decodes a payload as [DecodeJSON] does. An empty payload, or null, gives nil.
func JSONCodec[T any](payload io.Reader) (*T, error) {
	data, err := wholePayload(payload)
	if err != nil || isBlank(data) {
		return nil, err
	}
	var value *T
	if err := DecodeJSON(data, &value); err != nil {
		return nil, fmt.Errorf("bad payload: %w", err)
	}
	return value, nil
}

func isBlank(data []byte) bool {
	return len(bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))) == 0
}
