// Package nowait reads and writes descriptors that are in non-blocking mode
// without telling Go's scheduler of each system call.
//
// An ordinary call made just after an idle spell wakes the runtime's monitor
// thread, which costs more than a small message's whole handling
// (prompt_p50_us and tool_p50_us in bench/). These calls cannot block, so the
// monitor has nothing to watch for.
package nowait

import (
	"errors"
	"io"
	"syscall"
	"time"
)

// smallBytes bounds a direct call. Longer ones, and the work that they bring, are left to the scheduler.
const smallBytes = 16 << 10

// call holds a direct call's arguments, so that its callback is allocated once.
type call struct {
	raw    syscall.RawConn // nil if the stream may block
	run    func(fd uintptr) (done bool)
	buffer []byte
	n      int
	err    error
}

func rawConn(stream any) syscall.RawConn {
	pollable, ok := stream.(interface {
		syscall.Conn
		SetWriteDeadline(time.Time) error
	})
	// Only a descriptor in non-blocking mode takes deadlines.
	if !supported || !ok || pollable.SetWriteDeadline(time.Time{}) != nil {
		return nil
	}
	raw, _ := pollable.SyscallConn()
	return raw
}

// Reader behaves as the reader that it wraps.
type Reader struct {
	call
	stream io.Reader
	busy   bool // the last read filled its buffer, so more is waiting
}

// NewReader wraps stream, which is read directly only if it is in non-blocking mode.
func NewReader(stream io.Reader) *Reader {
	r := &Reader{call: call{raw: rawConn(stream)}, stream: stream}
	r.run = func(fd uintptr) bool {
		r.n, r.err = read(fd, r.buffer)
		return !errors.Is(r.err, syscall.EAGAIN)
	}
	return r
}

func (r *Reader) Read(into []byte) (n int, err error) {
	if r.raw != nil && !r.busy && len(into) > 0 && len(into) <= smallBytes {
		r.buffer = into
		if err = r.raw.Read(r.run); err == nil && r.err == nil {
			n = r.n
		}
		r.buffer = nil
	}
	if n == 0 { // the ordinary call meets the end or the error again, and words it
		n, err = r.stream.Read(into)
	}
	r.busy = n == len(into)
	return n, err
}

// Writer writes to a stream only what it takes at once. It is not safe for concurrent use.
type Writer struct{ call }

// NewWriter wraps stream, which takes nothing unless it is in non-blocking mode.
func NewWriter(stream io.Writer) *Writer {
	w := &Writer{call{raw: rawConn(stream)}}
	w.run = func(fd uintptr) bool {
		w.n, w.err = write(fd, w.buffer)
		return true
	}
	return w
}

// Try returns what is left of data. An ordinary write of that meets any error again.
func (w *Writer) Try(data []byte) (rest []byte) {
	if w.raw == nil || len(data) == 0 {
		return data
	}
	w.buffer = data
	if w.raw.Write(w.run) == nil && w.err == nil {
		data = data[w.n:]
	}
	w.buffer = nil
	return data
}
