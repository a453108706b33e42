package webhook

import (
	"errors"
	"io"
	"sync/atomic"
)

const (
	// maxBodyBytes is GitHub's own limit.
	maxBodyBytes = 25 << 20
	// maxUnverifiedBytes bounds all the bodies that are being read to check their signatures, which anyone can send.
	maxUnverifiedBytes = 4 * maxBodyBytes
)

var errBusy = errors.New("too many large requests at once")

// readCounted reads a whole body, and fails if that takes a count shared by all requests past its limit.
func readCounted(body io.Reader, inUse *atomic.Int64) ([]byte, error) {
	counted := &countedReader{source: body, inUse: inUse}
	defer func() { inUse.Add(-counted.read) }()
	return io.ReadAll(counted)
}

type countedReader struct {
	source io.Reader
	inUse  *atomic.Int64
	read   int64
}

func (r *countedReader) Read(into []byte) (int, error) {
	n, err := r.source.Read(into)
	r.read += int64(n)
	if r.inUse.Add(int64(n)) > maxUnverifiedBytes {
		return n, errBusy
	}
	return n, err
}
