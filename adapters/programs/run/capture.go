package run

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// keptBytes is how much of an output's start is kept, and how much of its end.
	keptBytes = 2 << 20
	// longestCutLine is how much of those is given up so that they hold whole lines.
	longestCutLine = 64 << 10
)

// capture keeps the start and the end of what is written to it. It is safe for concurrent use.
type capture struct {
	mu    sync.Mutex
	head  []byte
	tail  []byte // grows to twice keptBytes, so that it is seldom moved
	total int64
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(data))
	forHead := min(len(data), keptBytes-len(c.head))
	c.head = append(c.head, data[:forHead]...)
	c.tail = append(c.tail, data[forHead:]...)
	if len(c.tail) > 2*keptBytes {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-keptBytes:]...)
	}
	return len(data), nil
}

// text returns what was kept, cleaned, with a note where any is missing.
func (c *capture) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	tail := c.tail[max(0, len(c.tail)-keptBytes):]
	if c.total == int64(len(c.head)+len(tail)) {
		return output.CleanWhole(string(c.head) + string(tail))
	}
	// A line that was cut in two may have half a secret, which masking would not know.
	head := c.head
	if end := bytes.LastIndexByte(head, '\n'); len(head)-end <= longestCutLine {
		head = head[:end]
	}
	tail = tail[1+bytes.IndexByte(tail[:longestCutLine], '\n'):]
	missing := c.total - int64(len(head)+len(tail))
	return fmt.Sprintf("%s\n[… %s bytes were not kept …]\n%s", output.CleanWhole(string(head)), units.Count(missing), output.CleanWhole(string(tail)))
}
