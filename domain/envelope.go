package domain

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/wire"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	lengthBytes      = 4
	maxEnvelopeBytes = 64 << 10
	maxThreadIDBytes = 256
)

// Envelope is the JSON header of a frame on /ws.
type Envelope struct {
	// Kind is "hello" or "data".
	Kind string

	// Format, Meta, Replies, Activity and Work belong to a hello.
	Format  string
	Meta    json.RawMessage
	Replies bool
	// Activity, beside Replies, also asks for pushes that say what Claude is doing.
	Activity bool
	// Work, beside Replies, also asks for a push as each of a prompt's steps begins and ends.
	Work bool

	// The rest belong to a data frame.
	ThreadID       string
	Fin            bool
	Chunk          json.RawMessage
	IdempotencyKey string
	// Now, on a fin, has its prompts join the running turn.
	Now bool
	// Schema, on a fin, is a JSON Schema that the answer must fit. It needs Replies in the hello.
	Schema json.RawMessage
}

// Frame returns the websocket message that carries the envelope and payload.
func (e Envelope) Frame(payload []byte) []byte {
	header := rawjson.NewBuilder(128).Raw("v", []byte("1")).String("kind", e.Kind).
		OptionalString("format", e.Format).Raw("meta", e.Meta).Flag("replies", e.Replies).Flag("activity", e.Activity).Flag("work", e.Work).
		OptionalString("threadId", e.ThreadID).Flag("fin", e.Fin).Raw("chunk", e.Chunk).
		OptionalString("idempotencyKey", e.IdempotencyKey).Flag("now", e.Now).Raw("schema", e.Schema).End()
	message := make([]byte, 0, lengthBytes+len(header)+len(payload))
	message = binary.BigEndian.AppendUint32(message, uint32(len(header)))
	return append(append(message, header...), payload...)
}

// splitFrame separates a message's envelope from its payload, copying neither.
func splitFrame(message []byte) (header, payload []byte, err error) {
	if len(message) < lengthBytes {
		return nil, nil, errors.New("malformed frame: it must begin with the envelope's length in 4 bytes")
	}
	length := binary.BigEndian.Uint32(message)
	if length > maxEnvelopeBytes {
		return nil, nil, overLimit("an envelope may be %s, and this one declares %d bytes", units.Bytes(maxEnvelopeBytes), length)
	}
	if int(length) > len(message)-lengthBytes {
		return nil, nil, fmt.Errorf("malformed frame: it ends before its %d-byte envelope does", length)
	}
	return message[lengthBytes:][:length], message[lengthBytes+length:], nil
}

// parseEnvelope keeps a usable ThreadID even with an error, so that the refusal reaches its thread.
func parseEnvelope(header []byte) (Envelope, error) {
	members, err := rawjson.Parse(header, make(rawjson.Object, 0, 8))
	if err != nil {
		return Envelope{}, fmt.Errorf("malformed envelope: %w", err)
	}
	fin, now, key := members.Get("fin"), members.Get("now"), members.Get("idempotencyKey")
	envelope := Envelope{
		Kind:           members.Get("kind").Text(),
		Format:         members.Get("format").Text(),
		Meta:           members.Get("meta").Clone(),
		Replies:        members.Get("replies").IsTrue(),
		Activity:       members.Get("activity").IsTrue(),
		Work:           members.Get("work").IsTrue(),
		Fin:            fin.IsTrue(),
		Chunk:          members.Get("chunk").Clone(),
		IdempotencyKey: key.Text(),
		Now:            now.IsTrue(),
		Schema:         members.Get("schema").Clone(),
	}
	id := members.Get("threadId").Unquoted()
	if len(id) > maxThreadIDBytes {
		return envelope, overLimit("a threadId may be %s", units.Bytes(maxThreadIDBytes))
	}
	envelope.ThreadID = string(id)
	switch {
	case !fin.Absent() && !fin.IsBool():
		return envelope, errors.New(`malformed envelope: "fin" must be true or false`)
	case !now.Absent() && !now.IsBool():
		return envelope, errors.New(`malformed envelope: "now" must be true or false`)
	case !key.Absent() && !key.IsString():
		return envelope, errors.New(`malformed envelope: "idempotencyKey" must be a string`)
	}
	return envelope, wire.CheckVersion(members.Get("v"))
}
