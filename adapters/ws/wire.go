package ws

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/internal/nowait"
)

// errDropped stands in for io.EOF, which the library would take for the end of
// a message: a screenshot cut off between two reads would then count as whole.
var errDropped = errors.New("the connection dropped")

const batchBytes = 64 << 10

var batches = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, batchBytes)) }}

// wire is the socket beneath the library, which flushes after every message.
// While corked it joins those writes into few system calls (frames_per_s and
// fanout_per_s in bench/).
type wire struct {
	net.Conn
	reader *nowait.Reader
	direct *nowait.Writer
	early  []byte // what net/http had read past the request

	mu    sync.Mutex
	batch *bytes.Buffer // nil unless corked
}

func newWire(raw net.Conn, early []byte) *wire {
	return &wire{Conn: raw, reader: nowait.NewReader(raw), direct: nowait.NewWriter(raw), early: bytes.Clone(early)}
}

func (w *wire) Read(into []byte) (int, error) {
	if len(w.early) > 0 {
		n := copy(into, w.early)
		w.early = w.early[n:]
		return n, nil
	}
	n, err := w.reader.Read(into)
	if err == io.EOF {
		err = errDropped
	}
	return n, err
}

func (w *wire) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.batch == nil {
		return w.Conn.Write(data)
	}
	if w.batch.Len()+len(data) > batchBytes {
		if err := w.flush(); err != nil {
			return 0, err
		}
	}
	if len(data) > batchBytes {
		return w.Conn.Write(data)
	}
	return w.batch.Write(data)
}

func (w *wire) cork() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.batch = batches.Get().(*bytes.Buffer)
}

func (w *wire) uncork() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.flush()
	batches.Put(w.batch)
	w.batch = nil
	return err
}

func (w *wire) flush() (err error) {
	if rest := w.direct.Try(w.batch.Bytes()); len(rest) > 0 {
		_, err = w.Conn.Write(rest)
	}
	w.batch.Reset()
	return err
}
