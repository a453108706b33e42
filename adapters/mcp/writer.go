package mcp

import (
	"context"
	"io"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/internal/nowait"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// maxLineBytes is the length at which Claude Code disconnects a server.
const maxLineBytes = 16 << 20

// lineWriter writes whole lines to the host, one writer at a time, and lets a
// caller give up while the host is not reading.
type lineWriter struct {
	out    io.Writer
	broken func(error)
	turn   chan struct{}
	// direct saves a line that the pipe has room for two goroutine hand-offs.
	direct *nowait.Writer
}

func newLineWriter(out io.Writer, broken func(error)) *lineWriter {
	return &lineWriter{out: out, broken: broken, turn: make(chan struct{}, 1), direct: nowait.NewWriter(out)}
}

// write follows the contract of [ports.PromptSink]. Nothing begins once ctx or session has ended.
func (w *lineWriter) write(ctx, session context.Context, line []byte) error {
	if err := acquire(ctx, session, w.turn); err != nil {
		return err
	}
	rest := w.direct.Try(line)
	if len(rest) == 0 {
		<-w.turn
		return nil
	}
	done := make(chan error, 1)
	go func() {
		_, err := w.out.Write(rest)
		if err != nil {
			w.broken(err)
		}
		<-w.turn
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return &ports.PendingError{Done: done}
	}
}

// acquire takes a turn, first come first served. It asks for ctx.Done only if it has to wait.
func acquire(ctx, session context.Context, turn chan struct{}) error {
	select {
	case turn <- struct{}{}:
	default:
		select {
		case turn <- struct{}{}:
		case <-session.Done():
			return context.Cause(session)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := ctx.Err()
	if err == nil {
		err = context.Cause(session)
	}
	if err != nil {
		<-turn
	}
	return err
}
