package ws

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

// bufferedFrames takes a message straight from the library's read buffer, if it is short and has
// arrived whole in one frame. The library would take five locks for it (frames_per_s in bench/).
// Everything else is left to the library: waiting, fragments, control frames and errors.
type bufferedFrames struct {
	buffer *bufio.Reader
	// behind is what fills the buffer.
	behind *intake
	// atBoundary is set while the buffer begins with a message, or is empty.
	atBoundary bool

	payload []byte
	taken   bytes.Reader
	// fromLibrary is the message that the library is reading.
	fromLibrary io.Reader
}

// take returns the next message, valid until the following call, or nil. The library must not be reading.
func (b *bufferedFrames) take() (message io.Reader, isBinary bool) {
	const masked, hasLength16 = 0x80, 126 // in a frame's second byte (RFC 6455, section 5.2)
	if !b.atBoundary {
		return nil, false
	}
	frame := b.peek(4)
	if frame == nil || frame[0] != textFrame && frame[0] != binaryFrame || frame[1] < masked || frame[1] > masked|hasLength16 {
		return nil, false
	}
	length, keyAt := int(frame[1]&^masked), 2
	if length == hasLength16 {
		length, keyAt = int(binary.BigEndian.Uint16(frame[2:])), 4
	}
	end := keyAt + 4 + length
	if frame = b.peek(end); frame == nil {
		return nil, false
	}
	b.payload = append(b.payload[:0], frame[keyAt+4:end]...)
	unmask(b.payload, [4]byte(frame[keyAt:]))
	b.taken.Reset(b.payload)
	_, _ = b.buffer.Discard(end) // it is all there
	return &b.taken, frame[0] == binaryFrame
}

// peek returns the next count bytes, or nil if they do not fit in the buffer or would have to be waited for.
func (b *bufferedFrames) peek(count int) []byte {
	if count > min(b.buffer.Size(), b.buffer.Buffered()+len(b.behind.unread)) {
		return nil
	}
	data, _ := b.buffer.Peek(count) // it has all arrived
	return data
}

func unmask(payload []byte, key [4]byte) {
	word := binary.LittleEndian.Uint32(key[:])
	for ; len(payload) >= 4; payload = payload[4:] {
		binary.LittleEndian.PutUint32(payload, binary.LittleEndian.Uint32(payload)^word)
	}
	for i := range payload {
		payload[i] ^= key[i]
	}
}

// Read reads the library's message, and notes when it has ended.
func (b *bufferedFrames) Read(into []byte) (int, error) {
	n, err := b.fromLibrary.Read(into)
	b.atBoundary = err == io.EOF
	return n, err
}
