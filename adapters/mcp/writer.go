package mcp

import (
	"context"
	"io"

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
		_, err := w.out.Write(rest)
		if err != nil {
			w.onError(err)
		}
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
