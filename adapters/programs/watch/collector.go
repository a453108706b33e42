package watch

import (
	"io"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
)

// collector is a writer that turns the input into a batch. It is safe for concurrent
// use, and none of its methods waits for anything slow, so the copying never does either.
type collector struct {
	// arrived gets a value when lines to send have come.
	arrived chan struct{}

	mu       sync.Mutex
	decoder  io.WriteCloser
	lines    lineSplitter
	events   grouper
	batch    *batch
	sent     sentEvents
	now      time.Time // of the present write
	hasNew   bool      // the present write had a line to send
	earliest time.Time // when the first unsent line came; zero if there is none
	latest   time.Time
}

func newCollector(r *Request) *collector {
	c := &collector{arrived: make(chan struct{}, 1), batch: &batch{}, sent: sentEvents{period: r.Again}}
	c.lines.pattern = newPattern(r.Match)
	c.events = grouper{pattern: c.lines.pattern, masker: r.Masker, leadUp: leadUp{most: r.Before}, onEvent: c.addIfNew}
	c.lines.onLine = func(line string) {
		if c.events.add(line) {
			c.hasNew = true
		}
	}
	c.decoder = output.Decoder(&c.lines)
	return c
}

// addIfNew holds a repeat back at once, so that it takes no room from what is new.
func (c *collector) addIfNew(e *entry) {
	if !c.sent.holdsBack(e, c.now) {
		c.batch.add(e)
	}
}

func (c *collector) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.noteArrival()
	c.now = time.Now()
	return c.decoder.Write(data)
}

// end takes in a last line that has no line break.
func (c *collector) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = time.Now()
	_ = c.decoder.Close() // a lineSplitter cannot fail
	c.lines.flush()
	c.noteArrival()
}

func (c *collector) noteArrival() {
	if !c.hasNew {
		return
	}
	c.hasNew = false
	c.latest = c.now
	if c.earliest.IsZero() {
		c.earliest = c.latest
		select {
		case c.arrived <- struct{}{}:
		default:
		}
	}
}

// waiting returns when the first and the last unsent line came, or false if there is none.
func (c *collector) waiting() (earliest, latest time.Time, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.earliest, c.latest, !c.earliest.IsZero()
}

// take returns all that is unsent, and begins a new batch. From now on its events count as sent.
func (c *collector) take() *batch {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.events.flush()
	taken := c.batch
	taken.fit()
	taken.hasMasked, c.events.hasMasked = taken.hasMasked || c.events.hasMasked, false
	c.sent.remember(taken, time.Now())
	c.batch = &batch{}
	c.earliest = time.Time{}
	return taken
}

// putBack returns a batch that could not be sent, in front of what has come since.
func (c *collector) putBack(taken *batch, earliest time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent.forget(taken)
	taken.append(c.batch)
	c.batch = taken
	c.earliest = earliest
}

// forget stops holding back the repeats of a batch that never reached the model.
func (c *collector) forget(lost *batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent.forget(lost)
}

// held returns how many events have been held back in all.
func (c *collector) held() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sent.held
}
