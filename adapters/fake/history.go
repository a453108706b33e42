package fake

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// History is a [ports.History] in memory. Give the same one to a second server
// to test a restart. The zero value is ready to use.
type History struct {
	mu      sync.Mutex
	entries map[string]domain.HistoryEntry
	keys    map[string]domain.KeyUse
	failure error
}

var _ ports.History = (*History)(nil)

// Append implements [ports.History].
func (h *History) Append(events []domain.PromptEvent) error {
	return h.write(func() {
		for _, event := range events {
			if event.Prompt != nil {
				h.entries[event.PromptID] = *event.Prompt
			}
			if entry, found := h.entries[event.PromptID]; found {
				h.entries[event.PromptID] = entry.Apply(event)
			}
		}
	})
}

// List implements [ports.History].
func (h *History) List(query domain.HistoryQuery) ([]domain.HistoryEntry, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return query.Select(slices.Collect(maps.Values(h.entries))), nil
}

// Find implements [ports.History].
func (h *History) Find(id string) (domain.HistoryEntry, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	entry, found := h.entries[id]
	if !found {
		return entry, fmt.Errorf("%w: %.64q is not in the history", domain.ErrUnknownPrompt, id)
	}
	return entry, nil
}

// SaveKey implements [ports.History].
func (h *History) SaveKey(digest string, use domain.KeyUse) error {
	return h.write(func() { h.keys[digest] = use })
}

// FindKey implements [ports.History].
func (h *History) FindKey(digest string) (domain.KeyUse, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.keys[digest], nil
}

// Clear implements [ports.History].
func (h *History) Clear() error {
	return h.write(func() { h.entries, h.keys = nil, nil })
}

// Fail refuses every write with err, as a full disk does, until it is called with nil.
func (h *History) Fail(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = err
}

func (h *History) write(change func()) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure != nil {
		return h.failure
	}
	if h.entries == nil {
		h.entries, h.keys = map[string]domain.HistoryEntry{}, map[string]domain.KeyUse{}
	}
	change()
	return nil
}
