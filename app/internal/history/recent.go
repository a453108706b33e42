package history

import "github.com/aiuiclaudechannel/aiui-claude-channel/domain"

const (
	keptEntries    = 1000
	keptEntryBytes = 8 << 20
	entryOverhead  = 256
)

// recentEntries holds the latest entries of this run. The zero value is ready to use.
type recentEntries struct {
	byID  map[string]*domain.HistoryEntry
	order []*domain.HistoryEntry // oldest first
	bytes int
}

func (r *recentEntries) apply(event domain.PromptEvent) {
	if event.Prompt != nil {
		r.add(*event.Prompt)
	}
	entry := r.byID[event.PromptID]
	if entry == nil {
		return
	}
	before := entry.Work
	*entry = entry.Apply(event)
	if event.Work != nil {
		r.bytes += entry.Work.Size() - before.Size()
	}
	if event.Kind == domain.UpdateReply {
		r.bytes += entryOverhead + len(event.Text)
	}
	for len(r.order) > keptEntries || r.bytes > keptEntryBytes {
		r.dropOldest()
	}
}

func (r *recentEntries) add(entry domain.HistoryEntry) {
	if r.byID == nil {
		r.byID = map[string]*domain.HistoryEntry{}
	}
	r.byID[entry.ID] = &entry
	r.order = append(r.order, &entry)
	r.bytes += sizeOf(entry)
}

func (r *recentEntries) dropOldest() {
	oldest := r.order[0]
	r.order[0] = nil // or the slice's memory would keep it alive
	r.order = r.order[1:]
	r.bytes -= sizeOf(*oldest)
	if r.byID[oldest.ID] == oldest { // a prompt that was sent again after a failed write has a newer entry
		delete(r.byID, oldest.ID)
	}
}

func (r *recentEntries) find(id string) (domain.HistoryEntry, bool) {
	if entry := r.byID[id]; entry != nil {
		return *entry, true
	}
	return domain.HistoryEntry{}, false
}

func (r *recentEntries) all() []domain.HistoryEntry {
	entries := make([]domain.HistoryEntry, 0, len(r.byID))
	for _, entry := range r.byID {
		entries = append(entries, *entry)
	}
	return entries
}

func sizeOf(entry domain.HistoryEntry) int {
	size := entryOverhead*(1+len(entry.Files)+len(entry.Replies)) + len(entry.Text) + len(entry.Schema) + len(entry.PageTitle) + len(entry.PageURL) + entry.Work.Size()
	for _, reply := range entry.Replies {
		size += len(reply.Text)
	}
	return size
}
