package ws

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxQueuedBytes = 32 << 20
	// maxReusedQueueLength keeps one burst from leaving a large queue allocated for good.
	maxReusedQueueLength = 16 << 10
	// closeTimeout bounds the last messages and the close handshake with a peer that does not read.
	closeTimeout = 2 * time.Second
	// maxReasonBytes is the longest reason that fits in a close frame (RFC 6455, section 5.5).
	maxReasonBytes = 123
)

// conn implements ports.Conn. Send only queues a message. One goroutine, writeLoop, takes all
// that is queued at once and writes it, so a slow peer never blocks a sender. It runs
// only while there is something to write, so that an idle socket keeps no stack for it.
//
// The library is given a context that cannot be cancelled, since one that can costs 12
// allocations a message. A deadline on the wire interrupts it instead.
type conn struct {
	socket *websocket.Conn
	wire   *wire
	frames bufferedFrames
	ended  atomic.Pointer[error] // why this side is closing, or nil; written under mu, and read without it
	closed chan struct{}         // closed once the socket is

	mu           sync.Mutex
	writing      bool // writeLoop runs, or has closed the socket
	queue, spare [][]byte
	queuedBytes  int                  // counts a message until it has been written
	closeMessage websocket.CloseError // what the close frame will say; zero if there is to be none
}

func newConn(socket *websocket.Conn, wire *wire, readBuffer *bufio.Reader) *conn {
	// Each endpoint enforces its own size limit, so that it can tell the peer what was wrong.
	socket.SetReadLimit(-1)
	c := &conn{socket: socket, wire: wire, frames: bufferedFrames{buffer: readBuffer, behind: &wire.in}, closed: make(chan struct{})}
	wire.in.stalled = func() {
		c.Close(int(websocket.StatusPolicyViolation), fmt.Sprintf("nothing more of a message came for %.0f s", stallTimeout.Seconds()))
	}
	return c
}

func (c *conn) Receive() (io.Reader, bool, error) {
	if message, binary, err := c.takeBuffered(); message != nil || err != nil {
		return message, binary, err
	}
	c.frames.atBoundary = false
	c.wire.in.messageBytes.Store(betweenMessages)
	kind, message, err := c.socket.Reader(context.Background())
	c.wire.in.messageBytes.Store(0)
	// If this side closed during the wait, report that, and drop a message that came meanwhile.
	if ended := c.ended.Load(); ended != nil {
		return nil, false, *ended
	}
	if err != nil {
		return nil, false, simplifyError(err)
	}
	c.frames.fromLibrary = message
	return &c.frames, kind == websocket.MessageBinary, nil
}

// takeBuffered holds the mutex because, once the connection has ended, the library reads by itself for the close handshake.
func (c *conn) takeBuffered() (message io.Reader, binary bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ended := c.ended.Load(); ended != nil {
		return nil, false, *ended
	}
	message, binary = c.frames.take()
	return message, binary, nil
}

func (c *conn) Send(message []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended.Load() == nil && c.queuedBytes+len(message) > maxQueuedBytes {
		c.abort(fmt.Errorf("over the limit: the peer stopped reading, and %s were queued for it", units.Bytes(maxQueuedBytes)))
	}
	if ended := c.ended.Load(); ended != nil {
		return *ended
	}
	c.queue = append(c.queue, message)
	c.queuedBytes += len(message)
	c.wakeWriter()
	return nil
}

func (c *conn) Close(code int, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended.Load() != nil {
		return
	}
	c.ended.Store(new(fmt.Errorf("closed by the server: %s", reason)))
	// Given a reason that is too long, the library would send no close frame at all.
	shortReason := units.Head(strings.ToValidUTF8(reason, ""), maxReasonBytes)
	c.closeMessage = websocket.CloseError{Code: websocket.StatusCode(code), Reason: shortReason}
	_ = c.wire.SetDeadline(time.Now().Add(closeTimeout))
	c.wakeWriter()
}

// abort ends a connection whose peer cannot be written to. It drops the queue, and sends no
// close frame, since none could get through. c.mu must be held.
func (c *conn) abort(cause error) {
	c.ended.CompareAndSwap(nil, &cause)
	c.queue = nil
	// A deadline in the past fails any blocked read or write. Unlike Close, it does not wait for them.
	_ = c.wire.SetDeadline(time.Unix(1, 0))
	c.wakeWriter()
}

// wakeWriter starts writeLoop, unless it runs or has closed the socket. c.mu must be held.
func (c *conn) wakeWriter() {
	if !c.writing {
		c.writing = true
		go c.writeLoop()
	}
}

// writeLoop sends what is queued, and closes the socket if the connection has ended.
func (c *conn) writeLoop() {
	batch, ended := c.takeQueue(nil)
	for ; len(batch) > 0; batch, ended = c.takeQueue(batch) {
		if err := c.writeBatch(batch); err != nil {
			c.mu.Lock()
			c.abort(simplifyError(err))
			c.mu.Unlock()
		}
	}
	if !ended {
		return
	}
	if c.closeMessage.Code != 0 {
		_ = c.socket.Close(c.closeMessage.Code, c.closeMessage.Reason)
	}
	_ = c.socket.CloseNow()
	close(c.closed)
}

// takeQueue returns all that is queued. If that is nothing, writeLoop must return, and close the
// socket first if ended is set. The previous batch, which it has finished with, is kept for reuse.
func (c *conn) takeQueue(previous [][]byte) (batch [][]byte, ended bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if previous != nil && cap(previous) <= maxReusedQueueLength {
		c.spare = previous[:0]
	}
	if len(c.queue) == 0 {
		ended = c.ended.Load() != nil
		c.writing = ended // so that none starts after the last
		return nil, ended
	}
	batch, c.queue, c.spare = c.queue, c.spare, nil
	return batch, false
}

func (c *conn) writeBatch(batch [][]byte) error {
	for len(batch) > 0 {
		count, err := c.wire.writeText(batch)
		if err != nil {
			return err
		}
		c.mu.Lock()
		for _, message := range batch[:count] {
			c.queuedBytes -= len(message)
		}
		c.mu.Unlock()
		clear(batch[:count])
		batch = batch[count:]
	}
	return nil
}

// simplifyError replaces the library's chain of "failed to …" with the cause alone, for the
// log.
func simplifyError(err error) error {
	if code := websocket.CloseStatus(err); code != -1 {
		return fmt.Errorf("closed by the peer with code %d", code)
	}
	if _, broken := errors.AsType[*net.OpError](err); broken || errors.Is(err, errDropped) {
		return errDropped
	}
	return err
}
