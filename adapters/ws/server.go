// Package ws turns HTTP requests into websocket connections that implement [ports.Conn].
package ws

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/waitgroup"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Server tracks the sockets that it accepted, since net/http forgets a connection once it is
// upgraded and would not close it at shutdown. The zero value is ready to use.
type Server struct {
	mu      sync.Mutex
	conns   map[*conn]struct{}
	closing bool
	open    sync.WaitGroup
}

// Detach accepts a websocket, calls serve on a goroutine of its own, and returns at once.
// That frees the request, with its buffers and its stack, which are half of what an idle
// socket would hold. serve must not use the request, and must recover its own panics.
// The caller must check the origin and, after an error, answer the request.
func (s *Server) Detach(w http.ResponseWriter, r *http.Request, serve func(ports.Conn)) error {
	c, err := accept(w, r)
	if err == nil && s.track(c) {
		go s.run(c, serve)
	}
	return err
}

func accept(w http.ResponseWriter, r *http.Request) (*conn, error) {
	hijacker := &hijacker{ResponseWriter: w}
	socket, err := websocket.Accept(hijacker, r, &websocket.AcceptOptions{InsecureSkipVerify: true, Subprotocols: []string{bearer.Subprotocol}})
	if err != nil {
		return nil, errors.New("this route takes websockets: " + strings.TrimSpace(hijacker.refusal.String()))
	}
	return newConn(socket, hijacker.wire, hijacker.readBuffer), nil
}

// run serves a tracked socket, and returns when it has closed.
func (s *Server) run(c *conn, serve func(ports.Conn)) {
	defer s.untrack(c)
	defer func() { <-c.closed }()
	defer c.Close(int(websocket.StatusNormalClosure), "")
	serve(c)
}

// Shutdown waits for the sockets to close until ctx ends, and then cuts off those that are left.
func (s *Server) Shutdown(ctx context.Context) {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	waitgroup.Wait(ctx, &s.open)
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		_ = c.wire.Close()
	}
}

// track adds a socket to those that Shutdown waits for. If Shutdown has begun, it cuts the
// socket off instead, and reports false.
func (s *Server) track(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		_ = c.wire.Close()
		return false
	}
	if s.conns == nil {
		s.conns = map[*conn]struct{}{}
	}
	s.conns[c] = struct{}{}
	s.open.Add(1)
	return true
}

func (s *Server) untrack(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
	s.open.Done()
}

// controlFrameBytes holds the longest control frame, which is all that the library writes.
const controlFrameBytes = 128

// hijacker is the ResponseWriter that the library sees. It hands the library a [wire] in place
// of the raw socket. It also captures the plain text with which the library refuses a request,
// so that the caller can answer in JSON.
type hijacker struct {
	http.ResponseWriter
	wire       *wire
	readBuffer *bufio.Reader
	refusal    strings.Builder
}

func (h *hijacker) WriteHeader(status int) {
	if status == http.StatusSwitchingProtocols {
		h.ResponseWriter.WriteHeader(status)
	}
}

func (h *hijacker) Write(text []byte) (int, error) { return h.refusal.Write(text) }

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	raw, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	h.wire = newWire(raw, early)
	h.readBuffer = bufio.NewReaderSize(h.wire, idleBufferBytes)
	return h.wire, bufio.NewReadWriter(h.readBuffer, bufio.NewWriterSize(h.wire, controlFrameBytes)), nil
}
