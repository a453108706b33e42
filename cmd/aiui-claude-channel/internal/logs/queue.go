package logs

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// flushDelay gathers lines into one write, off the path of any prompt (prompt_p50_us in bench/).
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
	writing sync.Mutex
	spare   []byte // the last batch's memory; guarded by writing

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
		time.AfterFunc(flushDelay, q.flush)
	case len(q.lines)+len(line) > maxQueuedBytes:
		q.dropped++
		return len(line), nil
	}
	q.lines = append(q.lines, line...)
	return len(line), nil
}

func (q *queue) flush() {
	q.writing.Lock()
	defer q.writing.Unlock()
	q.mu.Lock()
	lines, dropped := q.lines, q.dropped
	q.lines, q.dropped = q.spare[:0], 0
	q.mu.Unlock()
	if dropped > 0 {
		lines = fmt.Appendf(lines, `{"level":"warn","time":%q,"msg":"log lines dropped, since their reader was too slow","lines":%d}`+"\n", timestamp(time.Now()), dropped)
	}
	if len(lines) > 0 {
		_, _ = q.out.Write(lines) // a closed stderr is no reason to stop, and the file warns by itself
	}
	if q.spare = nil; cap(lines) <= keptBufferBytes {
		q.spare = lines
	}
}
