package watch

import (
	"cmp"
	"slices"
	"strings"
)

// maxBatchBytes bounds a prompt, and what is sent of all that comes while no session runs.
const maxBatchBytes = 32 << 10

// batch is the events of one prompt.
type batch struct {
	entries []*entry // in the order in which they ended
	byKey   map[uint64]*entry
	bytes   int
	dropped int64 // events
	total   int64 // events, with repeats and those dropped
	// hasMasked means that the marks of secrets in its text may be ours, and not the log's own.
	hasMasked bool
}

func (b *batch) add(added *entry) {
	b.total += added.count
	if known := b.byKey[added.key]; known != nil {
		b.bytes -= known.size()
		known.absorb(added)
		b.bytes += known.size()
	} else {
		if b.byKey == nil {
			b.byKey = map[uint64]*entry{}
		}
		b.byKey[added.key], b.entries = added, append(b.entries, added)
		b.bytes += added.size()
	}
	if b.bytes > 4*maxBatchBytes { // fitting looks at every entry, so it is done seldom
		b.fit()
	}
}

// fit drops events until the batch is within its size, and first those that are most like others.
func (b *batch) fit() {
	for _, likeness := range []func(*entry) uint64{sameButForNumbers, sameOutline, func(*entry) uint64 { return 0 }} {
		if b.bytes > maxBatchBytes {
			b.thin(groupBy(b.entries, likeness))
		}
	}
}

// thin drops from the largest groups until the batch fits, or one entry is left of each.
func (b *batch) thin(groups []*group) {
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.len(), a.len()) })
	for size := groups[0].len(); size > 1 && b.bytes > maxBatchBytes; size-- {
		for _, g := range groups {
			if g.len() < size || b.bytes <= maxBatchBytes {
				break
			}
			b.drop(g.takeMiddle())
		}
	}
	b.entries = slices.DeleteFunc(b.entries, func(e *entry) bool { return e.count == 0 })
	clear(b.byKey)
	for _, e := range b.entries {
		b.byKey[e.key] = e
	}
}

// drop empties an entry, and counts its events under an earlier one.
func (b *batch) drop(gone, previous *entry) {
	b.bytes -= previous.size() + gone.size()
	if sameButForNumbers(gone) == sameButForNumbers(previous) {
		previous.droppedSimilar += gone.count + gone.droppedSimilar
	} else {
		previous.droppedOthers += gone.count + gone.droppedSimilar
	}
	previous.droppedOthers += gone.droppedOthers
	b.bytes += previous.size()
	b.dropped += gone.count
	gone.count = 0
}

// append adds the events of a later batch.
func (b *batch) append(later *batch) {
	for _, e := range later.entries {
		b.add(e)
	}
	b.hasMasked = b.hasMasked || later.hasMasked
	b.total += later.dropped
	b.dropped += later.dropped
}

// text writes entries as they began. They come as they end, which differs where several programs write at once.
func (b *batch) text() string {
	var text strings.Builder
	for _, e := range slices.SortedStableFunc(slices.Values(b.entries), func(a, b *entry) int { return cmp.Compare(a.number, b.number) }) {
		e.writeTo(&text)
	}
	return text.String()
}
