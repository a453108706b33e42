package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
)

var errClosed = errors.New("the connection is closed")

// socket is a websocket with the goroutine that reads it.
type socket struct {
	conn *websocket.Conn
	// ctx is cancelled when the connection ends, and its cause says why.
	ctx        context.Context
	cancel     context.CancelCauseFunc
	readerDone chan struct{}
}

func newSocket(conn *websocket.Conn) *socket {
	s := &socket{conn: conn, readerDone: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	return s
}

// listen starts the goroutine that passes each message to receive, until the connection ends.
func (s *socket) listen(receive func(message []byte)) {
	go func() {
		defer close(s.readerDone)
		defer s.conn.CloseNow() //nolint:errcheck // it has ended already
		for {
			_, message, err := s.conn.Read(context.Background())
			if err != nil {
				if closed, ok := errors.AsType[websocket.CloseError](err); ok && closed.Reason != "" {
					err = errors.New(closed.Reason)
				}
				s.cancel(fmt.Errorf("the connection ended: %w", err))
				return
			}
			receive(message)
		}
	}()
}

// sendJSON sends a message of /session or /tools. It adds the version and the type to fields.
func (s *socket) sendJSON(ctx context.Context, kind string, fields map[string]any) error {
	fields["v"], fields["type"] = 1, kind
	message, err := encodeCallers(fields)
	if err != nil {
		return err
	}
	return s.write(ctx, websocket.MessageText, message)
}

func (s *socket) write(ctx context.Context, kind websocket.MessageType, message []byte) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return s.conn.Write(ctx, kind, message)
}

// await returns the next value on results, unless ctx or the connection ends first.
func await[T any](ctx context.Context, s *socket, results <-chan T) (result T, err error) {
	select {
	case result = <-results:
	case <-ctx.Done():
		err = ctx.Err()
	case <-s.ctx.Done():
		// A result that came just before the end still counts.
		select {
		case result = <-results:
		default:
			err = context.Cause(s.ctx)
		}
	}
	return result, err
}

func (s *socket) close() {
	s.cancel(errClosed)
	// The close handshake is optional, so wait only briefly for a server that is busy.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	go s.conn.Close(websocket.StatusNormalClosure, "")
	select {
	case <-s.readerDone:
	case <-ctx.Done():
	}
}
