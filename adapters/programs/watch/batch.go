package watch

import (
	"cmp"
	"slices"
	"strings"
)

// maxBatchBytes bounds a prompt, and all that is kept while no session runs.
const maxBatchBytes = 32 << 10

// batch is the events of one prompt. When it is full it drops from the largest group of events that are
// most alike, and from its middle: the first events tend to be the cause, and the last the state now.
type batch struct {
	byKey map[string]*entry
	// alike groups the entries by each likeness.
	alike   [likenesses]groups
	added   int64 // entries so far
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
		b.insert(added)
	}
	for b.bytes > maxBatchBytes && len(b.byKey) > 1 {
		b.dropOne()
	}
}

func (b *batch) insert(added *entry) {
	if b.byKey == nil {
		b.byKey = map[string]*entry{}
	}
	b.byKey[added.key] = added
	b.bytes += added.size()
	b.added++
	added.order = b.added
	for likeness, name := range groupNames(added.key) {
		added.groups[likeness] = b.alike[likeness].add(name, added)
	}
}

func (b *batch) dropOne() {
	likeness := sameButForNumbers
	for len(b.alike[likeness].largest()) == 1 {
		likeness++
	}
	members := b.alike[likeness].largest()
	previous, gone := members[len(members)/2-1], members[len(members)/2]
	b.bytes -= previous.size() + gone.size()
	if likeness == sameButForNumbers {
		previous.droppedSimilar += gone.count + gone.droppedSimilar
	} else {
		previous.droppedOthers += gone.count + gone.droppedSimilar
	}
	previous.droppedOthers += gone.droppedOthers
	b.bytes += previous.size()
	b.dropped += gone.count
	delete(b.byKey, gone.key)
	for likeness, group := range gone.groups {
		b.alike[likeness].remove(group, gone)
	}
}

// entries returns the entries in the order in which they were added.
func (b *batch) entries() []*entry { return slices.Clone(b.alike[anyEvent].largest()) }

// append adds the events of a later batch.
func (b *batch) append(later *batch) {
	for _, e := range later.entries() {
		b.add(e)
	}
	b.hasMasked = b.hasMasked || later.hasMasked
	b.total += later.dropped
	b.dropped += later.dropped
}

// text writes entries as they began. They come as they end, which differs where several programs write at once.
func (b *batch) text() string {
	entries := b.entries()
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.number, b.number) })
	var text strings.Builder
	for _, e := range entries {
		e.writeTo(&text)
	}
	return text.String()
}
