package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
)

var errClosed = errors.New("the connection is closed")

// socket is a websocket with the goroutine that reads it.
type socket struct {
	conn *websocket.Conn
	// life ends, with the cause, when the connection does.
	life context.Context
	end  context.CancelCauseFunc
	read chan struct{} // closed when the reader has returned
}

func newSocket(conn *websocket.Conn) *socket {
	s := &socket{conn: conn, read: make(chan struct{})}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

func (s *socket) listen(receive func(message []byte)) {
	go func() {
		defer close(s.read)
		defer s.conn.CloseNow() //nolint:errcheck // it has ended already
		for {
			_, message, err := s.conn.Read(context.Background())
			if err != nil {
				if closed, ok := errors.AsType[websocket.CloseError](err); ok && closed.Reason != "" {
					err = errors.New(closed.Reason)
				}
				s.end(fmt.Errorf("the connection ended: %w", err))
				return
			}
			receive(message)
		}
	}()
}

// say sends a message of /session or /tools.
func (s *socket) say(ctx context.Context, kind string, fields map[string]any) error {
	fields["v"], fields["type"] = 1, kind
	message, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return s.write(ctx, websocket.MessageText, message)
}

func (s *socket) write(ctx context.Context, kind websocket.MessageType, message []byte) error {
	if s.life.Err() != nil {
		return context.Cause(s.life)
	}
	return s.conn.Write(ctx, kind, message)
}

// await returns the next value on results, unless ctx or the connection ends first.
func await[T any](ctx context.Context, s *socket, results <-chan T) (result T, err error) {
	select {
	case result = <-results:
	case <-ctx.Done():
		err = ctx.Err()
	case <-s.life.Done():
		select {
		case result = <-results:
		default:
			err = context.Cause(s.life)
		}
	}
	return result, err
}

func (s *socket) close() {
	s.end(errClosed)
	// The close frame is a courtesy, and a server that is busy must not hold the caller up.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	go s.conn.Close(websocket.StatusNormalClosure, "")
	select {
	case <-s.read:
	case <-ctx.Done():
	}
}
