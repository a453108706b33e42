package webhook

import (
	"errors"
	"io"
	"slices"
	"sync"
)

const (
	// maxBodyBytes is GitHub's own limit, and GitLab's.
	maxBodyBytes = 25 << 20
	// maxUnverifiedBytes bounds all the bodies that are being read to check their signatures, which anyone can send.
	maxUnverifiedBytes = 4 * maxBodyBytes
)

var errBusy = errors.New("too many large requests at once")

// uploads are the bodies that are being read and not yet verified. When they hold too much, the
// oldest is cut off. To refuse the newest would let a few stalled ones keep all others out.
type uploads struct {
	mu    sync.Mutex
	open  []*upload // oldest first
	bytes int
}

type upload struct {
	source    io.Reader
	interrupt func()
	among     *uploads
	bytes     int
}

// readAll reads a whole body, or fails with errBusy. interrupt must make a blocked read of it return.
func (u *uploads) readAll(body io.Reader, interrupt func()) ([]byte, error) {
	reading := &upload{source: body, interrupt: interrupt, among: u}
	u.mu.Lock()
	u.open = append(u.open, reading)
	u.mu.Unlock()
	data, err := io.ReadAll(reading)
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.remove(reading) {
		return nil, errBusy
	}
	return data, err
}

func (r *upload) Read(into []byte) (int, error) {
	n, err := r.source.Read(into)
	if !r.among.count(r, n) {
		return 0, errBusy
	}
	return n, err
}

// count adds to what an upload holds, and makes room for that. It reports false for one that was cut off before.
func (u *uploads) count(reading *upload, n int) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !slices.Contains(u.open, reading) {
		return false
	}
	reading.bytes += n
	u.bytes += n
	for u.bytes > maxUnverifiedBytes {
		oldest := u.open[0]
		u.remove(oldest)
		oldest.interrupt()
	}
	return true
}

func (u *uploads) remove(ended *upload) (wasOpen bool) {
	at := slices.Index(u.open, ended)
	if at < 0 {
		return false
	}
	u.open = slices.Delete(u.open, at, at+1)
	u.bytes -= ended.bytes
	return true
}
