package watch

import (
	"math"
	"strings"
)

// sameButForNumbers returns a hash of an event that ignores each word which has a digit.
func sameButForNumbers(e *entry) uint64 {
	if e.words == 0 {
		e.words = hashWords(e.text, math.MaxInt)
	}
	return e.words
}

// sameOutline returns a hash of an event's first two words and its number of words, which a message that names a user or a path keeps.
func sameOutline(e *entry) uint64 { return hashWords(e.text, 2) + uint64(strings.Count(e.text, " ")) }

// hashWords hashes at most so many of a text's words that have no digit.
func hashWords(text string, most int) (hash uint64) {
	const prime = 1099511628211 // of the FNV hash
	for at := 0; at < len(text) && most > 0; at++ {
		var word uint64
		var seen uint8
		for ; at < len(text) && classes[text[at]] != 0; at++ {
			word, seen = word*31+uint64(text[at]), seen|classes[text[at]]
		}
		if seen != 0 && seen&digit == 0 {
			hash = (hash ^ word) * prime
			most--
		}
	}
	return hash
}

// group is entries that are alike, in order. Those from gap up to after have been taken out.
type group struct {
	members    []*entry
	gap, after int
}

func groupBy(entries []*entry, likeness func(*entry) uint64) (groups []*group) {
	byHash := map[uint64]*group{}
	for _, e := range entries {
		hash := likeness(e)
		g := byHash[hash]
		if g == nil {
			g = new(group)
			byHash[hash], groups = g, append(groups, g)
		}
		g.members = append(g.members, e)
		g.gap, g.after = len(g.members)/2, len(g.members)/2
	}
	return groups
}

func (g *group) len() int { return len(g.members) - (g.after - g.gap) }

// takeMiddle takes out an entry of two or more, and returns the one before it too.
// The ends stay longest: the first events tend to be the cause, and the last the state now.
func (g *group) takeMiddle() (taken, previous *entry) {
	if g.gap > len(g.members)-g.after {
		g.gap--
		return g.members[g.gap], g.members[g.gap-1]
	}
	g.after++
	return g.members[g.after-1], g.members[g.gap-1]
}
