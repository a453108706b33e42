package ws

import (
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
)

const (
	maxQueuedBytes  = 32 << 20
	keptQueueLength = 16 << 10
	// closeTimeout bounds the last messages and the close handshake with a peer that does not read.
	closeTimeout   = 2 * time.Second
	maxReasonBytes = 123
)

var errSlowPeer = errors.New("over the limit: the peer stopped reading, and 32 MiB were queued for it")

// conn implements ports.Conn. One goroutine writes, and takes all that is queued at once.
// The context given to the library is never cancelled, since one that can be costs 12 allocations a message.
type conn struct {
	socket *websocket.Conn
	wire   *wire
	ended  atomic.Pointer[error] // why this side is closing; written under mu

	mu          sync.Mutex
	work        sync.Cond
	queue       [][]byte
	queuedBytes int
	farewell    websocket.CloseError
}

func newConn(socket *websocket.Conn, wire *wire) *conn {
	socket.SetReadLimit(-1) // the endpoints count, so that they can answer before they close
	c := &conn{socket: socket, wire: wire}
	c.work.L = &c.mu
	return c
}

func (c *conn) Receive() (io.Reader, bool, error) {
	if ended := c.ended.Load(); ended != nil {
		return nil, false, *ended
	}
	kind, message, err := c.socket.Reader(context.Background())
	if ended := c.ended.Load(); ended != nil {
		return nil, false, *ended
	}
	if err != nil {
		return nil, false, plainCause(err)
	}
	return message, kind == websocket.MessageBinary, nil
}

func (c *conn) Send(message []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended.Load() == nil && c.queuedBytes+len(message) > maxQueuedBytes {
		c.abort(errSlowPeer)
	}
	if ended := c.ended.Load(); ended != nil {
		return *ended
	}
	c.queue = append(c.queue, message)
	c.queuedBytes += len(message)
	c.work.Signal()
	return nil
}

func (c *conn) Close(code int, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended.Load() != nil {
		return
	}
	c.ended.Store(new(fmt.Errorf("closed by the server: %s", reason)))
	// With a longer reason the library would send no close frame at all.
	c.farewell = websocket.CloseError{Code: websocket.StatusCode(code), Reason: strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], "")}
	_ = c.wire.SetDeadline(time.Now().Add(closeTimeout))
	c.work.Signal()
}

// abort ends the connection with no close frame, which could not get through.
func (c *conn) abort(cause error) {
	c.ended.CompareAndSwap(nil, &cause)
	c.queue = nil
	_ = c.wire.SetDeadline(time.Unix(1, 0)) // unblocks both directions, and does not wait for them
	c.work.Signal()
}

// write sends what is queued until the connection ends, and then closes the socket.
func (c *conn) write() {
	var batch [][]byte
	for {
		if batch = c.takeQueue(batch); len(batch) == 0 {
			break
		}
		if err := c.writeBatch(batch); err != nil {
			c.mu.Lock()
			c.abort(plainCause(err))
			c.mu.Unlock()
		}
	}
	if c.farewell.Code != 0 {
		_ = c.socket.Close(c.farewell.Code, c.farewell.Reason)
	}
	_ = c.socket.CloseNow()
}

// takeQueue waits for messages, and leaves the previous batch's memory in their place. It returns none at the end.
func (c *conn) takeQueue(previous [][]byte) (batch [][]byte) {
	if cap(previous) > keptQueueLength {
		previous = nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) == 0 && c.ended.Load() == nil {
		c.work.Wait()
	}
	batch, c.queue = c.queue, previous[:0]
	return batch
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

// plainCause drops the library's stack of "failed to".
func plainCause(err error) error {
	if code := websocket.CloseStatus(err); code != -1 {
		return fmt.Errorf("closed by the peer with code %d", code)
	}
	if _, broken := errors.AsType[*net.OpError](err); broken || errors.Is(err, errDropped) {
		return errDropped
	}
	return err
}
