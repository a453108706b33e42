package domain

import (
	"errors"
	"fmt"
)

// receive runs one data frame through the thread and returns its reply.
// The connection ends the thread if the reply says closed.
func (t *Thread) receive(envelope Envelope, p *payload) Ack {
	t.mu.Lock()
	t.frame = frameState{active: true, fin: envelope.Fin}
	if envelope.Fin {
		t.frame.key = envelope.IdempotencyKey
	}
	retrying := len(t.held) > 0
	t.mu.Unlock()

	var err error
	switch {
	case !retrying:
		err = t.protect(func() error { return t.callProcessor(envelope, p) })
	case !envelope.Fin:
		err = errors.New("the thread is finished and waits for the host: send fin again")
	}
	streamed := p.streamed
	failedPartWay := p.skip() && streamed && err != nil

	t.mu.Lock()
	defer t.mu.Unlock()
	if retrying && envelope.Fin && p.broken == nil {
		t.sendHeld()
	}
	frame := t.frame
	t.frame = frameState{}

	if frame.fin && len(t.held) > 0 && err == nil && frame.heldUp != nil {
		ack := refusal(t.id, frame.heldUp)
		ack.Retry = true
		if ack.Pending {
			ack.PromptID = frame.promptID
		}
		return ack
	}
	if err == nil {
		err = frame.heldUp // a processor that drops the error must not turn it into success
	}
	if err != nil {
		ack := refusal(t.id, err)
		ack.PromptID = frame.promptID
		ack.Pending = errors.Is(frame.heldUp, ErrPending)
		if !retrying {
			t.dropHeld()
		}
		ack.Closed = failedPartWay || t.connection.format.Strict || t.closed && len(t.held) == 0
		return ack
	}
	ack := Ack{OK: true, ThreadID: t.id, Closed: t.closed, PromptID: frame.promptID}
	if t.closed && !t.sent {
		ack.Sent = new(false)
	}
	return ack
}

func (t *Thread) callProcessor(envelope Envelope, p *payload) error {
	if t.process == nil {
		t.process = t.connection.format.open(t)
	}
	return t.process(p, envelope)
}

// protect turns a panic in a format's code into an error.
func (t *Thread) protect(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.connection.outlet.Panicked(t.id, cause)
			err = fmt.Errorf("the format's processor panicked: %v", cause)
		}
	}()
	return call()
}

func (t *Thread) sendHeld() {
	for len(t.held) > 0 && t.send(t.held[0]) == nil {
		t.held[0].Discard()
		t.held = t.held[1:]
	}
}

func (t *Thread) dropHeld() {
	for _, draft := range t.held {
		draft.Discard()
	}
	t.held = nil
}

// finished reports whether the processor closed the thread and nothing awaits a retry.
func (t *Thread) finished() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.closed && len(t.held) == 0
}

// end frees all that the thread holds and runs its cleanups.
func (t *Thread) end() {
	t.mu.Lock()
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
		_ = t.protect(func() error { cleanup(); return nil }) // the panic is logged, and there is no frame to fail
	}
}
