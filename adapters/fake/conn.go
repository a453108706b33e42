package fake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// maxQueuedBytes is the same as on a real websocket.
const maxQueuedBytes = 32 << 20

// Peer is the client's end of an in-memory connection. It is safe for concurrent use.
type Peer struct {
	mu          sync.Mutex
	changed     signal
	toServer    []peerMessage
	toPeer      [][]byte
	queuedBytes int
	peerClosed  bool
	ended       error // why nothing more reaches the peer
}

type peerMessage struct {
	message io.Reader
	binary  bool
}

// Pipe returns the two ends of a connection.
func Pipe() (ports.Conn, *Peer) {
	peer := &Peer{}
	return (*serverEnd)(peer), peer
}

// Dial connects to "/ws", "/tools" or "/session" of a server, such as an *app.Server.
func Dial(server interface {
	ServeConn(path string, conn ports.Conn) error
}, path string) *Peer {
	conn, peer := Pipe()
	go server.ServeConn(path, conn) //nolint:errcheck // the peer learns of a refusal from the close
	return peer
}

// SendText queues a text message.
func (p *Peer) SendText(message string) { p.queue(peerMessage{strings.NewReader(message), false}) }

// SendBinary queues a binary message, which the server reads from message as it
// goes. A reader that fails is a connection that drops part-way.
func (p *Peer) SendBinary(message io.Reader) { p.queue(peerMessage{message, true}) }

// Frame sends one frame to /ws and waits for its reply. Pushes stay queued for [Peer.Receive].
func (p *Peer) Frame(ctx context.Context, envelope domain.Envelope, payload []byte) (domain.Ack, error) {
	p.SendBinary(bytes.NewReader(envelope.Frame(payload)))
	var ack domain.Ack
	reply, err := p.take(ctx, func(message []byte) bool {
		var push struct {
			Kind string `json:"kind"`
		}
		return domain.DecodeJSON(message, &push) == nil && push.Kind == ""
	})
	if err == nil {
		err = domain.DecodeJSON(reply, &ack)
	}
	return ack, err
}

// Receive waits for the server's next message. It fails once the connection has ended and none is left.
func (p *Peer) Receive(ctx context.Context) ([]byte, error) {
	return p.take(ctx, func([]byte) bool { return true })
}

// Close drops the connection. The server still gets what was sent before.
func (p *Peer) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.peerClosed = true
	p.changed.notify()
}

func (p *Peer) queue(message peerMessage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.peerClosed {
		p.toServer = append(p.toServer, message)
		p.changed.notify()
	}
}

// take waits for the first queued message that is wanted, and removes only that one.
func (p *Peer) take(ctx context.Context, wanted func([]byte) bool) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var i int
	err := p.changed.await(ctx, &p.mu, func() bool {
		i = slices.IndexFunc(p.toPeer, wanted)
		return i >= 0 || p.ended != nil
	})
	if err != nil {
		return nil, err
	}
	if i < 0 {
		return nil, p.ended
	}
	message := p.toPeer[i]
	// Close the gap from the front: i is nearly always 0, and the queue may be long.
	copy(p.toPeer[1:], p.toPeer[:i])
	p.toPeer[0] = nil
	p.toPeer = p.toPeer[1:]
	p.queuedBytes -= len(message)
	return message, nil
}

// serverEnd is the same connection as the server sees it.
type serverEnd Peer

func (s *serverEnd) Receive() (io.Reader, bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.changed.await(context.Background(), &s.mu, func() bool { return len(s.toServer) > 0 || s.peerClosed || s.ended != nil })
	if s.ended != nil {
		return nil, false, s.ended
	}
	if len(s.toServer) == 0 {
		return nil, false, errors.New("closed by the peer")
	}
	next := s.toServer[0]
	s.toServer[0] = peerMessage{} // so that the queue does not keep it alive
	s.toServer = s.toServer[1:]
	return next.message, next.binary, nil
}

func (s *serverEnd) Send(message []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.notify()
	if s.ended == nil && s.queuedBytes+len(message) > maxQueuedBytes {
		s.toPeer = nil
		s.ended = fmt.Errorf("over the limit: the peer stopped reading, and %s were queued for it", units.Bytes(maxQueuedBytes))
	}
	if s.ended == nil {
		s.toPeer = append(s.toPeer, message)
		s.queuedBytes += len(message)
	}
	return s.ended
}

func (s *serverEnd) Close(code int, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended == nil {
		s.ended = fmt.Errorf("closed by the server with code %d: %s", code, reason)
		s.changed.notify()
	}
}
