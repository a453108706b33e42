package history

import "maps"

// keptDiffBytes bounds the diffs that are in memory.
const keptDiffBytes = 16 << 20

// recentDiffs holds the diffs of the latest prompts that changed files. The zero value is ready to use.
type recentDiffs struct {
	byID  map[string]map[string]string // and then by path
	order []string                     // oldest first
	bytes int
}

// put takes the place of the file's earlier diff.
func (r *recentDiffs) put(id, path, diff string) {
	if r.byID == nil {
		r.byID = map[string]map[string]string{}
	}
	if r.byID[id] == nil {
		r.byID[id], r.order = map[string]string{}, append(r.order, id)
	}
	r.remove(id, path)
	r.byID[id][path], r.bytes = diff, r.bytes+entryOverhead+len(path)+len(diff)
	for r.bytes > keptDiffBytes {
		oldest := r.order[0]
		for path := range r.byID[oldest] {
			r.remove(oldest, path)
		}
		delete(r.byID, oldest)
		r.order = r.order[1:]
	}
}

func (r *recentDiffs) remove(id, path string) {
	if diff, found := r.byID[id][path]; found {
		r.bytes -= entryOverhead + len(path) + len(diff)
		delete(r.byID[id], path)
	}
}

// findDiffs returns a prompt's diffs by path. The store or the memory may each lack some.
func (r *Recorder) findDiffs(id string) map[string]string {
	byPath := map[string]string{}
	if r.store != nil {
		r.flush()
		stored, _ := r.store.Diffs(id) // the diff says what is missing
		maps.Copy(byPath, stored)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.Copy(byPath, r.diffs.byID[id])
	return byPath
}
