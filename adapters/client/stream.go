package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// StreamOptions describe a /ws connection. The zero value speaks text-concat.
type StreamOptions struct {
	Format string
	// Meta is the hello's meta, such as {"tab":{"url":"…"}}.
	Meta json.RawMessage
	// ExpectsReplies asks the model to answer each prompt.
	ExpectsReplies bool
	// OnPush gets each push in turn, as JSON. Replies to frames wait while it runs.
	OnPush func(message []byte)
}

// Stream is a /ws connection. It is safe for concurrent use.
type Stream struct {
	socket *socket
	onPush func([]byte)

	// The server answers frames in order, and its replies carry no frame id. writeMu is held
	// from joining pendingReplies until the frame is sent, so that the two orders agree.
	writeMu sync.Mutex

	mu             sync.Mutex
	pendingReplies []chan domain.Ack // oldest first
}

// Connect opens a /ws connection and says hello.
func (c *Client) Connect(ctx context.Context, options StreamOptions) (*Stream, error) {
	conn, err := c.dial(ctx, "/ws")
	if err != nil {
		return nil, err
	}
	s := &Stream{socket: newSocket(conn), onPush: options.OnPush}
	s.socket.listen(s.receive)
	hello := domain.Envelope{Kind: "hello", Format: cmp.Or(options.Format, "text-concat"), Meta: options.Meta, Replies: options.ExpectsReplies}
	if _, err := s.exchange(ctx, hello, nil); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// OpenThread begins a thread. An empty id gets a random one.
func (s *Stream) OpenThread(id string) *Thread {
	return &Thread{stream: s, id: cmp.Or(id, rand.Text())}
}

// Close ends the connection, which abandons its unfinished threads.
func (s *Stream) Close() { s.socket.close() }

// exchange sends a frame and returns its reply, with a *Refusal if that is not ok.
func (s *Stream) exchange(ctx context.Context, envelope domain.Envelope, payload []byte) (domain.Ack, error) {
	reply := make(chan domain.Ack, 1)
	if err := s.write(ctx, envelope.Frame(payload), reply); err != nil {
		return domain.Ack{}, err
	}
	ack, err := await(ctx, s.socket, reply)
	if err == nil && !ack.OK {
		err = &Refusal{Message: ack.Error, Retry: ack.Retry, Pending: ack.Pending, PromptID: ack.PromptID}
	}
	return ack, err
}

func (s *Stream) write(ctx context.Context, frame []byte, reply chan domain.Ack) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	s.pendingReplies = append(s.pendingReplies, reply)
	s.mu.Unlock()
	err := s.socket.write(ctx, websocket.MessageBinary, frame)
	if err != nil {
		_ = s.socket.conn.CloseNow() // replies could no longer be paired with their frames
	}
	return err
}

// receive passes on a push, which has a "kind". Anything else answers the oldest unanswered
// frame.
func (s *Stream) receive(message []byte) {
	var push struct {
		Kind json.RawMessage `json:"kind"`
	}
	if domain.DecodeJSON(message, &push) == nil && push.Kind != nil {
		if s.onPush != nil {
			s.onPush(message)
		}
		return
	}
	var ack domain.Ack
	if err := domain.DecodeJSON(message, &ack); err != nil {
		ack = domain.Ack{Error: "the server's reply is " + err.Error()}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pendingReplies) > 0 {
		s.pendingReplies[0] <- ack
		s.pendingReplies = s.pendingReplies[1:]
	}
}
