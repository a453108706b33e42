package ws

import (
	"encoding/binary"
	"errors"
	"math"
	"net"
	"sync"
)

// errDropped stands in for io.EOF, which the library would take for the end of
// a message: a screenshot cut off between two reads would then count as whole.
var errDropped = errors.New("the connection dropped")

const (
	batchBytes = 64 << 10
	// The first byte of a whole text or binary message, and of a close frame (RFC 6455, section 5.2).
	textFrame   = 0x81
	binaryFrame = 0x82
	closeFrame  = 0x88
)

var batches = sync.Pool{New: func() any { return new([batchBytes]byte) }}

// wire is the socket beneath the library, which reads frames and writes the control frames.
type wire struct {
	net.Conn
	in intake

	mu        sync.Mutex // keeps frames whole
	closeSent bool
}

// newWire takes what net/http had read past the request as early.
func newWire(raw net.Conn, early []byte) *wire {
	return &wire{Conn: raw, in: intake{source: raw, unread: append([]byte(nil), early...)}}
}

func (w *wire) Read(into []byte) (int, error) { return w.in.Read(into) }

// Write takes one whole control frame from the library.
func (w *wire) Write(frame []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closeSent = w.closeSent || frame[0] == closeFrame
	return w.Conn.Write(frame)
}

// writeText sends the first of the messages, and as many more as fit in one
// system call, and returns how many that was. The library would take two locks
// and one system call for each (frames_per_s and fanout_per_s in bench/).
func (w *wire) writeText(messages [][]byte) (count int, err error) {
	const headerBytes = 10
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closeSent {
		return len(messages), nil // the peer has said that it wants no more
	}
	buffer := batches.Get().(*[batchBytes]byte)
	defer batches.Put(buffer)
	batch := buffer[:0]
	for ; count < len(messages) && len(batch)+headerBytes+len(messages[count]) <= batchBytes; count++ {
		batch = append(appendHeader(batch, len(messages[count])), messages[count]...)
	}
	if count == 0 {
		// The first message is too long for the buffer, so it goes without being copied.
		if _, err := w.Conn.Write(appendHeader(batch, len(messages[0]))); err != nil {
			return 0, err
		}
		batch, count = messages[0], 1
	}
	_, err = w.Conn.Write(batch)
	return count, err
}

func appendHeader(batch []byte, length int) []byte {
	switch {
	case length < 126:
		return append(batch, textFrame, byte(length))
	case length <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(batch, textFrame, 126), uint16(length))
	}
	return binary.BigEndian.AppendUint64(append(batch, textFrame, 127), uint64(length))
}
