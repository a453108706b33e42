package mcp

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// maxLineBytes is the length at which Claude Code disconnects a server.
const maxLineBytes = 16 << 20

// lineWriter writes whole lines to the host, one writer at a time, and lets a
// caller give up while the host is not reading.
type lineWriter struct {
	out     io.Writer
	onError func(error)
	// writeMu is held from a line's first byte to its last. It is a channel so that a wait for it can be given up.
	writeMu chan struct{}
	// tryWrite spares a line that the pipe has room for the hand-off to another goroutine and back.
	tryWrite func(data []byte) (rest []byte)
}

func newLineWriter(out io.Writer, onError func(error)) *lineWriter {
	return &lineWriter{out: out, onError: onError, writeMu: make(chan struct{}, 1), tryWrite: newTryWriter(out)}
}

// write follows the contract of [ports.PromptSink]. Nothing begins once ctx or session has ended.
func (w *lineWriter) write(ctx, session context.Context, line []byte) error {
	if err := acquire(ctx, session, w.writeMu); err != nil {
		return err
	}
	rest := w.tryWrite(line)
	if len(rest) == 0 {
		<-w.writeMu
		return nil
	}
	done := make(chan error, 1)
	go func() {
		err := w.writeRest(session, rest)
		<-w.writeMu
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return &ports.PendingError{Done: done}
	}
}

// writeRest blocks until the host has read rest. If session ends first, it breaks
// the write off where out allows that, so that the prompt is known never to arrive.
func (w *lineWriter) writeRest(session context.Context, rest []byte) error {
	if out, ok := w.out.(interface{ SetWriteDeadline(time.Time) error }); ok {
		defer context.AfterFunc(session, func() { _ = out.SetWriteDeadline(time.Now()) })()
	}
	_, err := w.out.Write(rest)
	if errors.Is(err, os.ErrDeadlineExceeded) && session.Err() != nil {
		return context.Cause(session)
	}
	if err != nil {
		w.onError(err)
	}
	return err
}

// acquire locks mu, first come first served, unless ctx or session has ended or ends first.
func acquire(ctx, session context.Context, mu chan struct{}) error {
	select {
	case mu <- struct{}{}:
	case <-session.Done():
		return context.Cause(session)
	case <-ctx.Done():
		return ctx.Err()
	}
	// A select chooses at random when the lock is free and a context has ended too.
	err := ctx.Err()
	if err == nil {
		err = context.Cause(session)
	}
	if err != nil {
		<-mu
	}
	return err
}
