package watch

import (
	"cmp"
	"container/heap"
	"slices"
)

// The ways in which events can be alike, from the closest.
const (
	// sameButForNumbers ignores each word that has a digit.
	sameButForNumbers = iota
	// sameOutline is the same first two words and number of words, as of a message that names a user or a path.
	sameOutline
	anyEvent
	likenesses
)

// groupNames returns a hash for each likeness, which events that are alike in that way share.
func groupNames(text string) (names [likenesses]uint64) {
	const prime = 1099511628211 // of the FNV hash
	var word, plainWords, spaces uint64
	hasDigit := false
	for i := 0; i <= len(text); i++ {
		if i < len(text) && (text[i] >= 0x80 || isAlphanumeric(text[i])) {
			word = (word ^ uint64(text[i])) * prime
			hasDigit = hasDigit || isDigit(text[i])
			continue
		}
		if word != 0 && !hasDigit {
			names[sameButForNumbers] = (names[sameButForNumbers] ^ word) * prime
			if plainWords++; plainWords <= 2 {
				names[sameOutline] = names[sameButForNumbers]
			}
		}
		if i < len(text) && text[i] == ' ' {
			spaces++
		}
		word, hasDigit = 0, false
	}
	names[sameOutline] += spaces
	return names
}

// place is where an entry stands in its batch.
type place struct {
	order  int64
	groups [likenesses]*group
}

// group is entries that are alike, in order.
type group struct {
	name    uint64
	members []*entry
	index   int // in the heap
}

// groups knows the largest of its groups at all times.
type groups struct {
	byName map[uint64]*group
	bySize groupHeap
}

func (g *groups) largest() []*entry {
	if len(g.bySize) == 0 {
		return nil
	}
	return g.bySize[0].members
}

func (g *groups) add(name uint64, added *entry) *group {
	own := g.byName[name]
	if own == nil {
		if g.byName == nil {
			g.byName = map[uint64]*group{}
		}
		own = &group{name: name}
		g.byName[name] = own
		heap.Push(&g.bySize, own)
	}
	own.members = append(own.members, added)
	heap.Fix(&g.bySize, own.index)
	return own
}

func (g *groups) remove(own *group, gone *entry) {
	at, _ := slices.BinarySearchFunc(own.members, gone.order, func(e *entry, order int64) int { return cmp.Compare(e.order, order) })
	own.members = slices.Delete(own.members, at, at+1)
	if len(own.members) > 0 {
		heap.Fix(&g.bySize, own.index)
		return
	}
	heap.Remove(&g.bySize, own.index)
	delete(g.byName, own.name)
}

// groupHeap implements [heap.Interface], with the largest group first.
type groupHeap []*group

func (h groupHeap) Len() int           { return len(h) }
func (h groupHeap) Less(i, j int) bool { return len(h[i].members) > len(h[j].members) }

func (h groupHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *groupHeap) Push(added any) {
	added.(*group).index = len(*h)
	*h = append(*h, added.(*group))
}

func (h *groupHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
