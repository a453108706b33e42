package stream

import (
	"io"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// headBytes holds the largest envelope, so only payload is ever left to stream.
	headBytes     = 4 + 64<<10
	maxAheadBytes = 1 << 20
)

// message is the start of a client's message, and the rest if it is long.
type message struct {
	binary bool
	head   []byte
	rest   io.Reader
	err    error
}

// receiver hands the loop its messages. While the loop waits for the host,
// nobody would notice the sender leave, so the receiver then reads ahead.
type receiver struct {
	conn   ports.Conn
	left   func()
	buffer []byte

	mu         sync.Mutex
	progress   sync.Cond
	handling   bool // the loop has a message, and is not reading
	watching   bool // the look-ahead is reading
	unfinished bool // the last message read is still partly on the connection
	ahead      []message
	aheadBytes int
}

func newReceiver(conn ports.Conn, left func()) *receiver {
	r := &receiver{conn: conn, left: left}
	r.progress.L = &r.mu
	return r
}

// next blocks for a message, which is valid until the following call.
func (r *receiver) next() (m message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handling = false
	for r.watching && len(r.ahead) == 0 {
		r.progress.Wait()
	}
	if len(r.ahead) > 0 {
		m, r.ahead[0], r.ahead = r.ahead[0], message{}, r.ahead[1:]
		r.aheadBytes -= cap(m.head)
	} else {
		m = r.read(r.buffer[:0])
		r.buffer = m.head
	}
	r.handling = true
	return m
}

// watch reads ahead while the loop is busy with a message, and calls left if the connection ends.
func (r *receiver) watch() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watching {
		return
	}
	r.watching = true
	for r.handling && !r.unfinished && r.aheadBytes < maxAheadBytes {
		m := r.read(nil)
		r.ahead, r.aheadBytes = append(r.ahead, m), r.aheadBytes+cap(m.head)
		r.progress.Signal()
		if m.err != nil {
			r.left()
			break
		}
	}
	r.watching = false
	r.progress.Signal()
}

// read is called with the mutex held, and releases it while it blocks.
func (r *receiver) read(buffer []byte) (m message) {
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		r.unfinished = m.rest != nil
	}()
	body, binary, err := r.conn.Receive()
	for err == nil && len(buffer) < headBytes {
		if len(buffer) == cap(buffer) {
			buffer = append(make([]byte, 0, min(max(4*len(buffer), 512), headBytes)), buffer...)
		}
		var n int
		n, err = body.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		if err == io.EOF {
			return message{binary: binary, head: buffer}
		}
	}
	if err != nil {
		return message{err: err}
	}
	return message{binary: binary, head: buffer, rest: &rest{body, r}}
}

// rest tells the receiver when a long message has been read to its end.
type rest struct {
	body     io.Reader
	receiver *receiver
}

func (r *rest) Read(into []byte) (int, error) {
	n, err := r.body.Read(into)
	if err == io.EOF {
		r.receiver.mu.Lock()
		r.receiver.unfinished = false
		r.receiver.mu.Unlock()
	}
	return n, err
}
