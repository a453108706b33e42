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
	handler    frameHandler // nil until the first frame

	mu    sync.Mutex
	draft Draft // the next prompt, or nil if nothing has been written to it
	// held is the prompts of a fin that the host did not take, in order. They are
	// sealed, and the next fin sends them again.
	held    []Draft
	frame   frameState
	sentAny bool
	// hasUnsent is set while the draft holds anything. failed is set once a prompt of the thread has failed, which is reported then.
	hasUnsent, failed bool
	closed            bool
	cleanups          []func()
}

// frameState is what the frame being processed asked for, and what came of it.
type frameState struct {
	active         bool // false between frames
	fin            bool
	idempotencyKey string // the sender's, on a fin only
	now            bool   // the same
	schema         []byte // the same
	prompts        int    // how many prompts the frame has sealed
	promptID       string // of the latest prompt that went out or is pending
	queued         bool   // that prompt waits in the queue
	promptErr      error  // why the latest failed SendPrompt failed
	sendErr        error  // why the latest failed send failed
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
	t.hasUnsent = t.hasUnsent || len(text) > 0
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
	t.hasUnsent = true
	return t.nextDraft().Attach(name, mediaType)
}

// SendPrompt sends what was written and attached, followed by text, with meta
// and the page's context. It blocks until the host or the queue has the prompt. With nothing
// to send it returns [ErrEmptyPrompt].
//
// If the host cannot take a prompt sent during a fin, SendPrompt returns nil:
// the thread keeps the prompt, the sender is told to retry, and the next fin
// sends it without calling the processor.
func (t *Thread) SendPrompt(text string, meta map[string]string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.sendPrompt(text, meta)
	if err == nil || errors.Is(err, ErrEmptyPrompt) || errors.Is(err, ErrPending) {
		return err
	}
	if t.failed = true; t.frame.active {
		t.frame.promptErr = err
	} else {
		t.connection.outlet.NotSent(t.id, "prompt not sent", err)
	}
	return err
}

func (t *Thread) sendPrompt(text string, meta map[string]string) error {
	if t.closed {
		return errThreadClosed
	}
	submission := Submission{
		Text:           text,
		Meta:           t.connection.page.addTo(meta),
		ExpectsReply:   t.connection.hello.Replies,
		IdempotencyKey: t.frame.idempotencyKey,
		Now:            t.frame.now,
		TabID:          t.connection.tabID,
		Schema:         t.frame.schema,
	}
	if submission.Schema != nil && !submission.ExpectsReply {
		return errors.New(`a "schema" needs "replies":true in the hello`)
	}
	// A fin's later prompts need keys of their own, or they would count as repeats of its first.
	if t.frame.idempotencyKey != "" && t.frame.prompts > 0 {
		submission.IdempotencyKey = fmt.Sprintf("%x #%d", digest(t.frame.idempotencyKey), t.frame.prompts)
	}
	draft := t.nextDraft()
	if err := draft.Seal(submission); err != nil {
		return err
	}
	t.draft, t.hasUnsent = nil, false
	t.frame.prompts++
	// Once one prompt is held, the rest wait behind it, so that they arrive in order.
	if t.frame.fin && len(t.held) > 0 {
		t.held = append(t.held, draft)
		return nil
	}
	err := t.send(draft)
	if t.frame.fin && retryable(err) {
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
		t.connection.hasClosedThreads.Store(true)
	}
}

// OnEnd registers cleanup to run once, after the thread has closed or was
// abandoned, and never during a call of the processor.
func (t *Thread) OnEnd(cleanup func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, cleanup)
}

// nextDraft returns the draft of the next prompt, and begins one if need be. t.mu must be
// held.
func (t *Thread) nextDraft() Draft {
	if t.draft == nil {
		t.draft = t.connection.outlet.NewDraft(t.id)
	}
	return t.draft
}

// send delivers a sealed draft, and records the outcome for the frame's reply. t.mu must be
// held.
func (t *Thread) send(draft Draft) error {
	id, err := draft.Send()
	if id != "" {
		t.frame.promptID, t.frame.queued = id, draft.Queued()
	}
	if err == nil {
		t.sentAny = true
	} else {
		t.frame.sendErr = err
	}
	return err
}

// receive runs one data frame through the thread and returns its reply.
// The connection ends the thread if the reply says closed.
//
// While the thread holds prompts from an earlier fin, its processor is not
// called: another fin sends those prompts again, and any other frame is refused.
func (t *Thread) receive(envelope Envelope, p *payload) Ack {
	t.mu.Lock()
	t.frame = frameState{active: true, fin: envelope.Fin}
	if envelope.Fin {
		t.frame.idempotencyKey, t.frame.now, t.frame.schema = envelope.IdempotencyKey, envelope.Now, envelope.Schema
	}
	retrying := len(t.held) > 0
	t.mu.Unlock()

	// The processor calls the thread's methods, so it runs without the lock.
	var err error
	switch {
	case !retrying:
		err = t.recoverPanic(func() error { return t.callProcessor(envelope, p) })
	case !envelope.Fin:
		err = errors.New("the thread is finished and waits for the host: send fin again")
	}

	// A processor that fails after it has taken only part of a payload leaves the
	// thread with half a frame, which the sender cannot repair by sending it again.
	processorRead := p.processorRead // discardRest reads too, and so overwrites this
	leftUnread := p.discardRest()
	failedPartWay := err != nil && processorRead && leftUnread

	t.mu.Lock()
	defer t.mu.Unlock()
	if retrying && envelope.Fin && p.readErr == nil {
		t.sendHeld()
	}
	frame := t.frame
	t.frame = frameState{}

	// The frame itself was good, but the host did not take its prompts. They stay for the next fin.
	if frame.fin && len(t.held) > 0 && err == nil && frame.sendErr != nil {
		ack := refusalAck(t.id, frame.sendErr)
		ack.Retry = true
		if ack.Pending {
			ack.PromptID = frame.promptID
		}
		return ack
	}
	// A failed send refuses the frame even if the processor ignored the error.
	if err == nil {
		err = frame.sendErr
	}
	if err != nil {
		ack := refusalAck(t.id, err)
		ack.PromptID = frame.promptID
		ack.Pending = errors.Is(frame.sendErr, ErrPending)
		if !retrying {
			t.dropHeld() // they belong to this frame, and the reply offers no retry
		}
		ack.Closed = failedPartWay || t.connection.format.Strict || (t.closed && len(t.held) == 0)
		return ack
	}
	if frame.promptErr != nil {
		t.connection.outlet.NotSent(t.id, "prompt not sent, and its format ignored the error", frame.promptErr)
	}
	ack := Ack{OK: true, ThreadID: t.id, Closed: t.closed, PromptID: frame.promptID}
	if frame.queued {
		ack.Status = StatusQueued
	}
	if t.closed && !t.sentAny {
		ack.Sent = new(false)
	}
	return ack
}

// callProcessor makes the processor at the thread's first frame, so that a panic in the
// format's factory is recovered like one in the processor.
func (t *Thread) callProcessor(envelope Envelope, p *payload) error {
	if t.handler == nil {
		t.handler = t.connection.format.newHandler(t)
	}
	return t.handler(p, envelope)
}

// recoverPanic turns a panic in a format's code into an error.
func (t *Thread) recoverPanic(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.connection.outlet.Panicked(t.id, cause)
			err = fmt.Errorf("the format's processor panicked: %v", cause)
		}
	}()
	return call()
}

// sendHeld sends the held prompts in order, and stops at the first that fails. t.mu must be
// held.
func (t *Thread) sendHeld() {
	for len(t.held) > 0 && t.send(t.held[0]) == nil {
		t.held[0].Discard()
		t.held = t.held[1:]
	}
}

// dropHeld gives up the held prompts. t.mu must be held.
func (t *Thread) dropHeld() {
	for _, draft := range t.held {
		draft.Discard()
	}
	t.held = nil
}

// readyToEnd reports whether the processor closed the thread and no prompt awaits a retry.
func (t *Thread) readyToEnd() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.closed && len(t.held) == 0
}

// end frees all that the thread holds. It runs the cleanups without the lock, since they may
// call the thread's methods.
func (t *Thread) end() {
	t.mu.Lock()
	switch outlet := t.connection.outlet; {
	case !t.closed || len(t.held) > 0:
		outlet.NotSent(t.id, "thread abandoned", nil)
	case t.failed:
	case t.hasUnsent:
		outlet.NotSent(t.id, "thread closed by its format with unsent text or files", nil)
	case !t.sentAny:
		outlet.NotSent(t.id, "thread closed with nothing to send", nil)
	}
	t.closed = true
	t.dropHeld()
	if t.draft != nil {
		t.draft.Discard()
		t.draft = nil
	}
	cleanups := t.cleanups
	t.cleanups = nil
	t.mu.Unlock()
	for _, cleanup := range cleanups {
		// A panic is logged, and there is no frame left for it to fail.
		_ = t.recoverPanic(func() error {
			cleanup()
			return nil
		})
	}
}
