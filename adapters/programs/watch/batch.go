package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxBatchBytes bounds a prompt, and all that is kept while no session runs.
	maxBatchBytes = 32 << 10
	// entryOverhead is an entry's cost beyond its text, so that a batch of tiny lines is bounded too.
	entryOverhead = 32
)

// entry is an event and its repeats.
type entry struct {
	key string
	// These are of its first time.
	before, text string
	number       int64 // of its first line in the log
	count        int64
}

func (e *entry) size() int { return len(e.before) + len(e.text) + entryOverhead }

// batch is the events of one prompt. When it is full it drops from the
// middle: the first events tend to be the cause, and the last the state now.
type batch struct {
	first, last []*entry // only the last are ever dropped
	byKey       map[string]*entry
	bytes       int
	dropped     int64 // events
	total       int64 // events, with repeats and those dropped
}

func (b *batch) add(added *entry) {
	b.total += added.count
	known := b.byKey[added.key]
	if known != nil {
		known.count += added.count
		return
	}
	if b.byKey == nil {
		b.byKey = map[string]*entry{}
	}
	b.byKey[added.key] = added
	b.bytes += added.size()
	if len(b.last) == 0 && b.bytes <= maxBatchBytes/2 {
		b.first = append(b.first, added)
		return
	}
	b.last = append(b.last, added)
	for b.bytes > maxBatchBytes {
		b.dropped += b.last[0].count
		b.forget(b.last[0])
		b.last = b.last[1:]
	}
}

func (b *batch) forget(e *entry) {
	delete(b.byKey, e.key)
	b.bytes -= e.size()
}

// append adds the events of a later batch.
func (b *batch) append(later *batch) {
	for _, e := range slices.Concat(later.first, later.last) {
		b.add(e)
	}
	b.total += later.dropped
	b.dropped += later.dropped
}

// remove takes out some entries, and returns how many events they stood for.
func (b *batch) remove(unwanted func(*entry) bool) (removed int64) {
	goes := func(e *entry) bool {
		if !unwanted(e) {
			return false
		}
		removed += e.count
		b.forget(e)
		return true
	}
	b.first, b.last = slices.DeleteFunc(b.first, goes), slices.DeleteFunc(b.last, goes)
	b.total -= removed
	return removed
}

func (b *batch) text() string {
	if b.dropped == 0 {
		return inLogOrder(slices.Concat(b.first, b.last))
	}
	return fmt.Sprintf("%s[… %s dropped here …]\n%s", inLogOrder(b.first), matches(b.dropped), inLogOrder(b.last))
}

// inLogOrder writes entries as they began. They come as they end, which differs where several programs write at once.
func inLogOrder(entries []*entry) string {
	var text strings.Builder
	for _, e := range slices.SortedStableFunc(slices.Values(entries), func(a, b *entry) int { return cmp.Compare(a.number, b.number) }) {
		text.WriteString(e.before)
		if e.count > 1 {
			fmt.Fprintf(&text, "[%s times] ", units.Count(e.count))
		}
		text.WriteString(e.text)
		text.WriteByte('\n')
	}
	return text.String()
}

// matches counts events in words.
func matches(count int64) string {
	if count == 1 {
		return "1 matching line"
	}
	return units.Count(count) + " matching lines"
}
