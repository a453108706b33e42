package history

import (
	"bytes"
	"hash/crc32"
	"slices"
	"sync"
)

// span is the earliest and the latest time of the entries that a segment opens, as stored. Both are empty if it opens none.
type span struct {
	of               segment // as it was when it was read
	earliest, latest string
	// mentioned has a checksum of each id that the segment has a line of, whichever segment opens it.
	mentioned []uint32
}

// mayMention reports false if the segment has no line of any of the ids with these checksums.
func (s span) mayMention(checksums map[uint32]bool) bool {
	return slices.ContainsFunc(s.mentioned, func(sum uint32) bool { return checksums[sum] })
}

func checksumsOf(ids ...string) map[uint32]bool {
	checksums := make(map[uint32]bool, len(ids))
	for _, id := range ids {
		checksums[crc32.ChecksumIEEE([]byte(id))] = true
	}
	return checksums
}

func spanOf(of segment, content []byte) span {
	found := span{of: of}
	for line := range bytes.Lines(content) {
		id, at := readHead(line)
		found.mentioned = append(found.mentioned, crc32.ChecksumIEEE(id))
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
	slices.Sort(found.mentioned)
	found.mentioned = slices.Clone(slices.Compact(found.mentioned))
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
