package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

const (
	// maxBatchBytes bounds a prompt, and all that is kept while no session runs.
	maxBatchBytes = 32 << 10
	// entryOverhead is an entry's cost beyond its text, so that a batch of tiny lines is bounded too.
	entryOverhead = 32
)

// entry is an event and its repeats.
type entry struct {
	key   string
	text  string // as it first came
	count int64
}

func (e *entry) size() int { return len(e.text) + entryOverhead }

// batch is the events of one prompt. When it is full it drops from the
// middle: the first events tend to be the cause, and the last the state now.
type batch struct {
	entries []*entry
	byKey   map[string]*entry
	bytes   int
	first   int   // how many entries, from the start, are never dropped
	dropped int64 // events
	total   int64 // events, with repeats and those dropped
}

func (b *batch) add(text string) { b.addRepeated(foldKey(text), text, 1) }

func (b *batch) addRepeated(key, text string, count int64) {
	b.total += count
	known := b.byKey[key]
	if known != nil {
		known.count += count
		return
	}
	if b.byKey == nil {
		b.byKey = map[string]*entry{}
	}
	added := &entry{key, text, count}
	b.byKey[key] = added
	b.entries = append(b.entries, added)
	b.bytes += added.size()
	if b.first == len(b.entries)-1 && b.bytes <= maxBatchBytes/2 {
		b.first++
	}
	for b.bytes > maxBatchBytes {
		oldest := b.entries[b.first]
		b.entries = slices.Delete(b.entries, b.first, b.first+1)
		delete(b.byKey, oldest.key)
		b.bytes -= oldest.size()
		b.dropped += oldest.count
	}
}

// append adds the events of a later batch.
func (b *batch) append(later *batch) {
	for _, e := range later.entries {
		b.addRepeated(e.key, e.text, e.count)
	}
	b.total += later.dropped
	b.dropped += later.dropped
}

func (b *batch) text() string {
	var text strings.Builder
	for i, e := range b.entries {
		if i == b.first && b.dropped > 0 {
			fmt.Fprintf(&text, "[… %s dropped here …]\n", matches(b.dropped))
		}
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
