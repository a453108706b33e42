package ws

import (
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// idleBufferBytes is the read buffer that every socket keeps. It holds most messages whole.
	idleBufferBytes = 1 << 10
	// burstBufferBytes is borrowed while more is coming than that (frames_per_s in bench/).
	burstBufferBytes = 64 << 10

	// A message of which longMessageBytes have come holds memory that all senders share, so the rest may not stall.
	longMessageBytes = 64 << 10
	stallTimeout     = 30 * time.Second
	betweenMessages  = -1
)

var burstBuffers = sync.Pool{New: func() any { return new([burstBufferBytes]byte) }}

// intake is the reading side of a socket. The library reads it from one goroutine at a time.
type intake struct {
	source io.Reader
	// stalled is called, on a goroutine of its own, when a long message has stalled.
	stalled func()
	// messageBytes counts what has been read since the current message began.
	messageBytes atomic.Int64

	unread   []byte // read from source, and not yet passed on
	borrowed *[burstBufferBytes]byte
	inBurst  bool // the last read of source filled its buffer, so more is likely waiting
}

func (in *intake) Read(into []byte) (int, error) {
	if len(in.unread) == 0 {
		if !in.inBurst || len(into) >= burstBufferBytes {
			return in.readSource(into)
		}
		in.borrowed = burstBuffers.Get().(*[burstBufferBytes]byte)
		n, err := in.readSource(in.borrowed[:])
		if n == 0 {
			return 0, err
		}
		in.unread = in.borrowed[:n] // the next read meets any error again
	}
	n := copy(into, in.unread)
	in.unread = in.unread[n:]
	if len(in.unread) == 0 {
		if in.borrowed != nil {
			burstBuffers.Put(in.borrowed)
		}
		in.unread, in.borrowed = nil, nil
	}
	return n, nil
}

func (in *intake) readSource(into []byte) (int, error) {
	soFar := in.messageBytes.Load()
	if soFar >= longMessageBytes {
		defer time.AfterFunc(stallTimeout, in.stalled).Stop()
	}
	n, err := in.source.Read(into)
	in.inBurst = n == len(into)
	if soFar != betweenMessages {
		in.messageBytes.Add(int64(n))
	}
	if err == io.EOF {
		err = errDropped
	}
	return n, err
}
