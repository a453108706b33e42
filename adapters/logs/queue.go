package logs

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// flushDelay gathers lines into one write, off the path of any prompt.
	flushDelay      = 10 * time.Millisecond
	maxQueuedBytes  = 8 << 20
	keptBufferBytes = 256 << 10
)

// AwaitQueued gives live servers the time to write what they have logged so far.
func AwaitQueued() { time.Sleep(4 * flushDelay) }

// queue holds lines for a destination that may be slow or never read. When it is
// full it drops them, and says how many. An idle queue has no timer or goroutine.
type queue struct {
	out     io.Writer
	flushMu sync.Mutex // held while writing to out, which may block; Write never takes it
	spare   []byte     // the last batch's buffer, for reuse; guarded by flushMu

	mu      sync.Mutex
	lines   []byte
	dropped int
}

func newQueue(out io.Writer) *queue { return &queue{out: out} }

func (q *queue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.lines) == 0:
		time.AfterFunc(flushDelay, q.flush) // the first line of a batch schedules its flush
	case len(q.lines)+len(line) > maxQueuedBytes:
		q.dropped++
		return len(line), nil
	}
	q.lines = append(q.lines, line...)
	return len(line), nil
}

func (q *queue) flush() {
	q.flushMu.Lock()
	defer q.flushMu.Unlock()
	q.mu.Lock()
	lines, dropped := q.lines, q.dropped
	q.lines, q.dropped = q.spare[:0], 0
	q.mu.Unlock()
	if dropped > 0 {
		lines = fmt.Appendf(lines, `{"level":"warn","time":%q,"msg":"log lines dropped, since their reader was too slow","lines":%d}`+"\n", timestamp(time.Now()), dropped)
	}
	if len(lines) > 0 {
		_, _ = q.out.Write(lines) // a closed stderr is no reason to stop, and fileWriter reports its own errors
	}
	// Reuse the buffer, unless a burst has made it large.
	q.spare = nil
	if cap(lines) <= keptBufferBytes {
		q.spare = lines
	}
}
