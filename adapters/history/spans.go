package history

import (
	"bytes"
	"sync"
)

// span is the earliest and the latest time of the entries that a segment opens, as stored. Both are empty if it opens none.
type span struct {
	of               segment // as it was when it was read
	earliest, latest string
}

func spanOf(of segment, content []byte) span {
	found := span{of: of}
	for line := range bytes.Lines(content) {
		_, at := readHead(line)
		if at == nil {
			continue
		}
		if found.earliest == "" || string(at) < found.earliest {
			found.earliest = string(at)
		}
		if string(at) > found.latest {
			found.latest = string(at)
		}
	}
	return found
}

// spanCache lets a scan pass over segments unread. Their order cannot, since the clock may have been set back.
type spanCache struct {
	mu     sync.Mutex
	byPath map[string]span
}

// get returns a segment's span, unless the segment has changed since that was put.
func (c *spanCache) get(of segment) (span, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, ok := c.byPath[of.path]
	return found, ok && found.of == of
}

func (c *spanCache) put(found span) {
	const most = 4 * keptBytes / segmentBytes // by then many are of segments that have gone
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byPath == nil || len(c.byPath) > most {
		c.byPath = map[string]span{}
	}
	c.byPath[found.of.path] = found
}
