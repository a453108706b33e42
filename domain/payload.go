package domain

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxMessageBytes = 100 << 20
	// copyBufferBytes is large enough that system calls cost little per byte, and
	// small enough to stay in the CPU's cache (media_over_raw_copy in bench/).
	copyBufferBytes = 256 << 10
)

// payload reads a frame's payload: first the part that came with the envelope,
// then the rest from the connection.
type payload struct {
	head []byte
	rest io.Reader // nil once nothing is left on the connection
	size int       // of the message so far, with its envelope

	// What a codec reads stays in memory, so while one is decoding, the bytes that
	// come from the connection are reserved with the outlet.
	outlet   Outlet
	decoding bool
	reserved int

	processorRead bool  // something other than a codec has read from it
	readErr       error // why the message cannot be read to its end, which is fatal to the connection
}

func (p *payload) Read(into []byte) (int, error) {
	p.processorRead = p.processorRead || !p.decoding
	if len(p.head) > 0 {
		n := copy(into, p.head)
		p.head = p.head[n:]
		return n, nil
	}
	if p.readErr != nil {
		return 0, p.readErr
	}
	if p.rest == nil {
		return 0, io.EOF
	}
	n, err := p.rest.Read(into)
	p.size += n
	if p.size > maxMessageBytes {
		n, err = 0, overLimit("a message may be %s", units.Bytes(maxMessageBytes))
	}
	if errors.Is(err, io.EOF) {
		p.rest = nil
	} else if err != nil {
		p.rest, p.readErr = nil, err
	}
	if p.decoding && n > 0 {
		if err := p.outlet.Reserve(n); err != nil {
			return 0, err
		}
		p.reserved += n
	}
	return n, err
}

var copyBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, copyBufferBytes) }}

// WriteTo lets io.Copy move a payload through a large buffer from the pool.
func (p *payload) WriteTo(w io.Writer) (int64, error) {
	buffer := copyBuffers.Get().(*bufio.Writer)
	defer copyBuffers.Put(buffer)
	defer buffer.Reset(nil)              // the pool must not keep w alive
	buffer.Reset(struct{ io.Writer }{w}) // a ReadFrom of w's own could call WriteTo again
	n, err := buffer.ReadFrom(p)
	if err == nil {
		err = buffer.Flush()
	}
	return n - int64(buffer.Buffered()), err
}

// discardRest reads to the end of the message and reports whether anything was left.
func (p *payload) discardRest() bool {
	left := len(p.head) > 0
	p.head = nil
	if p.rest == nil {
		return left
	}
	skipped, _ := p.WriteTo(io.Discard) // p.readErr keeps the error
	return left || skipped > 0
}

// decodeWith runs a codec, and gives back the memory reserved for it when it returns or
// panics.
func decodeWith[P any](codec Codec[P], p *payload) (P, error) {
	p.decoding = true
	defer p.endDecoding()
	return codec(p)
}

func (p *payload) endDecoding() {
	p.decoding = false
	if p.reserved > 0 {
		_ = p.outlet.Reserve(-p.reserved) // giving back cannot fail
		p.reserved = 0
	}
}

// wholePayload returns all of r. A payload that arrived in one piece is not copied, so the
// result is valid only during its frame.
func wholePayload(r io.Reader) ([]byte, error) {
	if p, ok := r.(*payload); ok && p.rest == nil && p.readErr == nil {
		whole := p.head
		p.head = nil
		return whole, nil
	}
	return io.ReadAll(r)
}
