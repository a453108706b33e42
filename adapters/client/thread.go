package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// attachFrameBytes is how much of a file goes in one frame.
const attachFrameBytes = 1 << 20

// Thread is one thread of a [Stream]. Its calls run one at a time, and each
// waits for the server's reply. Once a frame has failed, the thread cannot be
// finished, so a prompt with a gap in it is never sent.
//
// A payload of type []byte goes as it is, nil as no payload, and anything else as JSON.
type Thread struct {
	// IdempotencyKey, if set before Finish, makes a repeat on another thread send nothing.
	IdempotencyKey string
	// Now, if set before Finish, has the prompt join the running turn.
	Now bool
	// Schema, if set before Finish, is as in [Prompt]. The stream must expect replies.
	Schema json.RawMessage

	stream *Stream
	id     string

	mu     sync.Mutex
	files  int
	failed error
}

// ID returns the thread's id.
func (t *Thread) ID() string { return t.id }

// Send sends a frame that is not the last.
func (t *Thread) Send(ctx context.Context, payload any) (domain.Ack, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.send(ctx, domain.Envelope{}, payload)
}

// Finish sends the last frame. After a *[Refusal] with Retry, call it again; the server has kept everything.
func (t *Thread) Finish(ctx context.Context, payload any) (domain.Ack, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.send(ctx, domain.Envelope{Fin: true, IdempotencyKey: t.IdempotencyKey, Now: t.Now, Schema: t.Schema}, payload)
}

// Attach streams a file on a connection whose format is "attachments" or "screenshots".
func (t *Thread) Attach(ctx context.Context, file File) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.files++
	chunk, _ := encode(map[string]string{"kind": "attachment", "id": strconv.Itoa(t.files), "name": file.Name, "mime": file.Type}) // strings always encode
	buffer := make([]byte, attachFrameBytes)
	for {
		n, readErr := fill(buffer, file.Content)
		if readErr != nil && readErr != io.EOF {
			t.failed = fmt.Errorf("reading %s: %w", file.Name, readErr)
			return t.failed
		}
		if _, err := t.send(ctx, domain.Envelope{Chunk: chunk}, buffer[:n]); err != nil {
			return err
		}
		if readErr == io.EOF {
			return nil
		}
	}
}

// fill reads until buffer is full, and returns the source's own error. io.ReadFull would not
// do: it reports a short last read as io.ErrUnexpectedEOF, which is also what a source that
// was cut off returns.
func fill(buffer []byte, source io.Reader) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = source.Read(buffer[n:])
		n += more
	}
	return n, err
}

func (t *Thread) send(ctx context.Context, envelope domain.Envelope, payload any) (domain.Ack, error) {
	if t.failed != nil {
		// The earlier error is not wrapped, so that errors.Is does not take its outcome for this frame's.
		return domain.Ack{}, fmt.Errorf("not sent, since an earlier frame failed: %s", t.failed.Error())
	}
	data, raw := payload.([]byte)
	if !raw && payload != nil {
		var err error
		data, err = encodeCallers(payload)
		if err != nil {
			t.failed = err
			return domain.Ack{}, err
		}
	}
	envelope.Kind, envelope.ThreadID = "data", t.id
	ack, err := t.stream.exchange(ctx, envelope, data)
	if err == nil || ack.Retry {
		return ack, err
	}
	// A fin that got no reply may have reached the server, and its prompt may have been sent.
	if _, refused := errors.AsType[*Refusal](err); envelope.Fin && !refused {
		err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	t.failed = err
	return ack, err
}
