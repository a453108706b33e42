package history

import "maps"

// keptDiffBytes bounds the diffs that are in memory.
const keptDiffBytes = 16 << 20

// diffStore is a store that keeps diffs.
type diffStore interface {
	Diffs(id string) (hunksByPath map[string]string, err error)
}

// recentDiffs holds the hunks of the latest prompts that changed files. The zero value is ready to use.
type recentDiffs struct {
	byID  map[string]map[string]string
	order []string // oldest first
	bytes int
}

func (r *recentDiffs) add(id, path, hunks string) {
	if r.byID == nil {
		r.byID = map[string]map[string]string{}
	}
	if r.byID[id] == nil {
		r.byID[id], r.order = map[string]string{}, append(r.order, id)
	}
	r.bytes -= diffBytes(r.byID[id])
	r.byID[id][path] += hunks
	r.bytes += diffBytes(r.byID[id])
	for r.bytes > keptDiffBytes {
		r.bytes -= diffBytes(r.byID[r.order[0]])
		delete(r.byID, r.order[0])
		r.order = r.order[1:]
	}
}

func diffBytes(hunksByPath map[string]string) (size int) {
	for path, hunks := range hunksByPath {
		size += entryOverhead + len(path) + len(hunks)
	}
	return size
}

// findDiffs returns a prompt's hunks by path, from the store or from memory, whichever has more of them.
func (r *Recorder) findDiffs(id string) map[string]string {
	var stored map[string]string
	if store, ok := r.store.(diffStore); ok {
		r.flush()
		stored, _ = store.Diffs(id) // the diff says what is missing
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if recent := r.diffs.byID[id]; diffBytes(recent) > diffBytes(stored) {
		return maps.Clone(recent)
	}
	return stored
}
