package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

var errThreadClosed = errors.New("the thread is closed")

// Thread is a processor's handle on its thread. It gathers the text and files
// of the next prompt within the server's limits, and removes them if that
// prompt is never sent. Its methods may be called from any goroutine.
type Thread struct {
	id         string
	digest     [16]byte
	connection *Connection
	process    func(*payload, Envelope) error

	mu       sync.Mutex
	draft    Draft
	held     []Draft // sealed at a fin, and waiting for the host
	frame    frameState
	sent     bool
	closed   bool
	cleanups []func()
}

// frameState is what the frame being processed asked for, and what came of it.
type frameState struct {
	active   bool
	fin      bool
	key      string
	prompts  int
	promptID string
	heldUp   error
}

// ID returns the id that the sender chose.
func (t *Thread) ID() string { return t.id }

// Meta returns the meta of the connection's hello, or nil. It must not be changed.
func (t *Thread) Meta() json.RawMessage { return t.connection.hello.Meta }

// Write appends UTF-8 text to the next prompt, all of it or none.
func (t *Thread) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return 0, errThreadClosed
	}
	return t.nextDraft().Write(text)
}

// Attach adds a file to the next prompt. What is written goes straight to the
// attachment store, until that prompt is sent. The name is only a label, and
// an empty media type is worked out from the content.
func (t *Thread) Attach(name, mediaType string) (io.Writer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errThreadClosed
	}
	return t.nextDraft().Attach(name, mediaType)
}

// SendPrompt sends what was written and attached, followed by text, with meta
// and the page's context. It blocks until the host has the prompt. With nothing
// to send it returns [ErrEmptyPrompt].
//
// If the host cannot take a prompt sent during a fin, SendPrompt returns nil:
// the thread keeps the prompt, the sender is told to retry, and the next fin
// sends it without calling the processor.
func (t *Thread) SendPrompt(text string, meta map[string]string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return errThreadClosed
	}
	submission := Submission{Text: text, Meta: t.connection.page.addTo(meta), ExpectsReply: t.connection.hello.Replies, IdempotencyKey: t.frame.key}
	if t.frame.key != "" && t.frame.prompts > 0 {
		submission.IdempotencyKey = fmt.Sprintf("%x #%d", digest(t.frame.key), t.frame.prompts)
	}
	draft := t.nextDraft()
	if err := draft.Seal(submission); err != nil {
		return err
	}
	t.draft = nil
	t.frame.prompts++
	if t.frame.fin && len(t.held) > 0 {
		t.held = append(t.held, draft)
		return nil
	}
	err := t.send(draft)
	if t.frame.fin && hostHeldUp(err) {
		t.held = append(t.held, draft)
		return nil
	}
	draft.Discard()
	return err
}

// Push sends the client {"kind": kind, "threadId": …} with fields added.
// Only a client that expects pushes of this format should get one.
func (t *Thread) Push(kind string, fields map[string]any) error {
	if kind == "" {
		return errors.New("a push needs a kind, or the client would take it for a reply")
	}
	message := map[string]any{"threadId": t.id}
	maps.Copy(message, fields)
	message["kind"] = kind
	encoded, err := rawjson.Marshal(message)
	if err == nil {
		_, err = rawjson.Clean(encoded)
	}
	if err != nil {
		return fmt.Errorf("encoding the push: %w", err)
	}
	return t.connection.outlet.Push(encoded)
}

// Close ends the thread. Its id is refused from then on, and what was written
// or attached since the last prompt is dropped.
func (t *Thread) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	if !t.frame.active {
		t.connection.sweepDue.Store(true)
	}
}

// OnEnd registers cleanup to run once, after the thread has closed or was
// abandoned, and never during a call of the processor.
func (t *Thread) OnEnd(cleanup func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, cleanup)
}

func (t *Thread) nextDraft() Draft {
	if t.draft == nil {
		t.draft = t.connection.outlet.NewDraft(t.id)
	}
	return t.draft
}

func (t *Thread) send(draft Draft) error {
	id, err := draft.Send()
	if id != "" {
		t.frame.promptID = id
	}
	if err == nil {
		t.sent = true
	} else {
		t.frame.heldUp = err
	}
	return err
}
