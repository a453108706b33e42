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
	return t.send(ctx, domain.Envelope{Fin: true, IdempotencyKey: t.IdempotencyKey}, payload)
}

// Attach streams a file on a connection whose format is "attachments" or "screenshots".
func (t *Thread) Attach(ctx context.Context, file File) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.files++
	chunk, _ := json.Marshal(map[string]string{"kind": "attachment", "id": strconv.Itoa(t.files), "name": file.Name, "mime": file.Type}) // strings always encode
	buffer := make([]byte, attachFrameBytes)
	for {
		n, err := fill(buffer, file.Content)
		if err != nil && err != io.EOF {
			t.failed = fmt.Errorf("reading %s: %w", file.Name, err)
			return t.failed
		}
		if _, sendErr := t.send(ctx, domain.Envelope{Chunk: chunk}, buffer[:n]); sendErr != nil || err == io.EOF {
			return sendErr
		}
	}
}

// fill is io.ReadFull, except that it does not mistake a source that was cut short for one that ended.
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
		return domain.Ack{}, fmt.Errorf("not sent, since an earlier frame failed: %s", t.failed.Error())
	}
	data, raw := payload.([]byte)
	if !raw && payload != nil {
		var err error
		if data, err = json.Marshal(payload); err != nil {
			t.failed = err
			return domain.Ack{}, err
		}
	}
	envelope.Kind, envelope.ThreadID = "data", t.id
	ack, err := t.stream.exchange(ctx, envelope, data)
	if err == nil || ack.Retry {
		return ack, err
	}
	if _, refused := errors.AsType[*Refusal](err); envelope.Fin && !refused {
		err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	t.failed = err
	return ack, err
}
