package domain

import (
	"errors"
	"io"
	"sync"
)

const maxMessageBytes = 100 << 20

// payload reads a frame's payload: first the part that came with the envelope,
// then the rest from the connection.
type payload struct {
	head []byte
	rest io.Reader // nil once nothing is left on the connection
	size int

	outlet   Outlet
	decoding bool // a codec is reading, so what it reads stays in memory
	reserved int

	streamed bool  // the processor has read from it
	broken   error // the connection cannot go on
}

func (p *payload) Read(into []byte) (int, error) {
	p.streamed = p.streamed || !p.decoding
	if len(p.head) > 0 {
		n := copy(into, p.head)
		p.head = p.head[n:]
		return n, nil
	}
	if p.broken != nil {
		return 0, p.broken
	}
	if p.rest == nil {
		return 0, io.EOF
	}
	n, err := p.rest.Read(into)
	if p.size += n; p.size > maxMessageBytes {
		n, err = 0, overLimit("a message may be 100 MiB")
	}
	if errors.Is(err, io.EOF) {
		p.rest = nil
	} else if err != nil {
		p.rest, p.broken = nil, err
	}
	if p.decoding && n > 0 {
		if err := p.outlet.Reserve(n); err != nil {
			return 0, err
		}
		p.reserved += n
	}
	return n, err
}

// copyBuffers are large enough that system calls cost little per byte, and
// small enough to stay in the processor's cache (media_over_raw_copy in bench/).
var copyBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// WriteTo lets io.Copy move a payload with no allocation. Every write but the
// last is a full buffer, since a file takes writes that start on a page boundary faster.
func (p *payload) WriteTo(w io.Writer) (total int64, err error) {
	buffer := copyBuffers.Get().(*[256 << 10]byte)
	defer copyBuffers.Put(buffer)
	for err == nil {
		filled := 0
		for n := 0; filled < len(buffer) && err == nil; filled += n {
			n, err = p.Read(buffer[filled:])
		}
		if filled > 0 && (err == nil || err == io.EOF) {
			n, writeErr := w.Write(buffer[:filled])
			if total += int64(n); writeErr != nil {
				return total, writeErr
			}
		}
	}
	if err == io.EOF {
		err = nil
	}
	return total, err
}

// skip reads to the end of the message and reports whether anything was left.
func (p *payload) skip() bool {
	left := len(p.head) > 0
	if p.head = nil; p.rest == nil {
		return left
	}
	skipped, _ := p.WriteTo(io.Discard) // p.broken keeps the error
	return left || skipped > 0
}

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

// wholePayload returns all of r, in place when it arrived in one piece.
func wholePayload(r io.Reader) ([]byte, error) {
	if p, ok := r.(*payload); ok && p.rest == nil && p.broken == nil {
		whole := p.head
		p.head = nil
		return whole, nil
	}
	return io.ReadAll(r)
}
