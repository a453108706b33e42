package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxListed is how many repeats of an event have their differing values listed, and maxListedBytes how much of each.
	maxListed      = 20
	maxListedBytes = 120
	// entryOverhead is an entry's cost beyond its text, so that a batch of tiny lines is bounded too.
	entryOverhead = 32
	// noteBytes is room for one note under an entry.
	noteBytes = 80
)

// entry is an event and its repeats.
type entry struct {
	// These are of its first time.
	folded
	before, text string
	number       int64 // of its first line in the log

	count       int64
	listed      []repeat
	listedBytes int
	unlisted    int64 // repeats with yet other values

	// These count the events that were dropped after this one: those that resemble it, and others.
	droppedSimilar, droppedOthers int64
	// words is the result of [sameButForNumbers], once that is known.
	words uint64
}

// repeat is a later time of an event, with other values than the first.
type repeat struct {
	values   string
	subjects uint64
}

func (e *entry) size() int {
	notes := min(1, len(e.listed)) + int(min(1, e.droppedSimilar)+min(1, e.droppedOthers))
	return len(e.before) + len(e.text) + e.listedBytes + entryOverhead + notes*noteBytes
}

// absorb counts a later entry with the same key as repeats of this one.
func (e *entry) absorb(later *entry) {
	e.count += later.count
	e.unlisted += later.unlisted
	e.droppedSimilar += later.droppedSimilar
	e.droppedOthers += later.droppedOthers
	var differing []string
	for i, value := range later.values {
		if i >= len(e.values) || value != e.values[i] {
			differing = append(differing, value)
		}
	}
	e.list(repeat{strings.Join(differing, " "), later.subjects})
	for _, each := range later.listed {
		e.list(each)
	}
}

// list keeps a repeat's values, unless they are known. Where there are subjects, only a new one counts.
func (e *entry) list(added repeat) {
	if len(added.values) > maxListedBytes {
		added.values = units.Head(added.values, maxListedBytes) + "…"
	}
	same := func(known repeat) bool {
		return known.subjects == added.subjects && (added.subjects != 0 || known.values == added.values)
	}
	switch {
	case same(repeat{subjects: e.subjects}) || slices.ContainsFunc(e.listed, same):
	case len(e.listed) == maxListed:
		e.unlisted++
	default:
		e.listed = append(e.listed, repeat{strings.Clone(added.values), added.subjects})
		e.listedBytes += len(added.values) + len(", ")
	}
}

func (e *entry) writeTo(text *strings.Builder) {
	text.WriteString(e.before)
	if e.count > 1 {
		fmt.Fprintf(text, "[%s times] ", units.Count(e.count))
	}
	text.WriteString(e.text + "\n")
	if len(e.listed) > 0 {
		var values []string
		for _, each := range e.listed {
			values = append(values, each.values)
		}
		if e.unlisted > 0 {
			values = append(values, fmt.Sprintf("and %s more that are left out", units.Count(e.unlisted)))
		}
		fmt.Fprintf(text, "[its repeats had: %s]\n", strings.Join(values, ", "))
	}
	if e.droppedSimilar > 0 {
		fmt.Fprintf(text, "[… %s dropped here, similar to the one above …]\n", matches(e.droppedSimilar))
	}
	if e.droppedOthers > 0 {
		fmt.Fprintf(text, "[… %s dropped here …]\n", matches(e.droppedOthers))
	}
}

// matches counts events in words.
func matches(count int64) string {
	if count == 1 {
		return "1 matching line"
	}
	return units.Count(count) + " matching lines"
}
