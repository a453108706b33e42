package history

// keptDiffBytes bounds the diffs that are in memory.
const keptDiffBytes = 16 << 20

type fileDiff struct{ path, hunks string }

func (d fileDiff) size() int { return entryOverhead + len(d.path) + len(d.hunks) }

// recentDiffs holds the hunks of the latest prompts that changed files. The zero value is ready to use.
type recentDiffs struct {
	byID  map[string][]fileDiff
	order []string // oldest first
	bytes int
}

func (r *recentDiffs) add(id string, diff fileDiff) {
	if r.byID == nil {
		r.byID = map[string][]fileDiff{}
	}
	if r.byID[id] == nil {
		r.order = append(r.order, id)
	}
	r.byID[id], r.bytes = append(r.byID[id], diff), r.bytes+diff.size()
	for r.bytes > keptDiffBytes {
		for _, oldest := range r.byID[r.order[0]] {
			r.bytes -= oldest.size()
		}
		delete(r.byID, r.order[0])
		r.order = r.order[1:]
	}
}

// findDiffs returns a prompt's hunks by path. The store or the memory may each lack some, so it takes the longer for each file.
func (r *Recorder) findDiffs(id string) map[string]string {
	r.mu.Lock()
	recent := r.diffs.byID[id]
	r.mu.Unlock()
	byPath := map[string]string{}
	for _, diff := range recent {
		byPath[diff.path] += diff.hunks
	}
	if r.store != nil {
		r.flush()
		stored, _ := r.store.Diffs(id) // the diff says what is missing
		for path, hunks := range stored {
			if len(hunks) > len(byPath[path]) {
				byPath[path] = hunks
			}
		}
	}
	return byPath
}
