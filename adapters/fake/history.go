package fake

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/memcopies"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// History is a [ports.History] in memory. Give the same one to a second server
// to test a restart. The zero value is ready to use.
type History struct {
	// open is set if this is the private side of a history. The open side holds the state of both.
	open *History

	mu         sync.Mutex
	changed    signal
	parts      [2]historyPart // the open part, and the private one
	running    map[string]bool
	keysLocked bool
	failure    error
}

// historyPart is what one side has written.
type historyPart struct {
	events []domain.PromptEvent
	keys   map[string]domain.IdempotencyKeyUse
	copies *memcopies.Store
}

var _ ports.History = (*History)(nil)

// lock locks the history, and returns its state and the parts that this side reads. It writes to the last.
func (h *History) lock() (state *History, parts []historyPart) {
	state = cmp.Or(h.open, h)
	state.mu.Lock()
	if state.running == nil {
		state.running = map[string]bool{}
		state.parts[0].copies, state.parts[1].copies = &memcopies.Store{}, &memcopies.Store{}
	}
	if h.open == nil {
		return state, state.parts[:1]
	}
	return state, state.parts[:]
}

// Append implements [ports.History].
func (h *History) Append(events []domain.PromptEvent) error {
	state, parts := h.lock()
	defer state.mu.Unlock()
	if state.failure != nil {
		return state.failure
	}
	own := &parts[len(parts)-1]
	for _, event := range events {
		if event.Prompt != nil {
			event.Prompt = new(*event.Prompt)
			state.running[event.Prompt.Instance] = true
		}
		own.events = append(own.events, event)
	}
	return nil
}

// entries replays the events that this side reads.
func (h *History) entries() map[string]domain.HistoryEntry {
	state, parts := h.lock()
	defer state.mu.Unlock()
	entries := map[string]domain.HistoryEntry{}
	for _, part := range parts {
		for _, event := range part.events {
			if event.Prompt != nil {
				entries[event.PromptID] = *event.Prompt
			}
			if entry, found := entries[event.PromptID]; found {
				entries[event.PromptID] = entry.Apply(event)
			}
		}
	}
	for id, entry := range entries {
		if !state.running[entry.Instance] {
			entries[id] = entry.AfterRunEnded()
		}
	}
	return entries
}

// List implements [ports.History].
func (h *History) List(query domain.HistoryQuery) ([]domain.HistoryEntry, error) {
	return query.Select(slices.Collect(maps.Values(h.entries()))), nil
}

// Find implements [ports.History].
func (h *History) Find(id string) (domain.HistoryEntry, error) {
	entry, found := h.entries()[id]
	if !found {
		return entry, fmt.Errorf("%w: %.64q is not in the history", domain.ErrUnknownPrompt, id)
	}
	return entry, nil
}

// Diffs implements [ports.History].
func (h *History) Diffs(id string) (map[string]string, error) {
	state, parts := h.lock()
	defer state.mu.Unlock()
	hunksByPath := map[string]string{}
	for _, part := range parts {
		for _, event := range part.events {
			if event.PromptID == id && event.Work != nil && (event.Work.Diff != "" || event.Work.Whole) {
				hunksByPath[event.Work.File.Path] = event.Work.AddDiff(hunksByPath[event.Work.File.Path])
			}
		}
	}
	return hunksByPath, nil
}

// Copies implements [ports.History].
func (h *History) Copies() ports.Copies {
	state, parts := h.lock()
	defer state.mu.Unlock()
	return parts[len(parts)-1].copies
}

// SaveIdempotencyKey implements [ports.History].
func (h *History) SaveIdempotencyKey(digest string, use domain.IdempotencyKeyUse) error {
	state, parts := h.lock()
	defer state.mu.Unlock()
	if state.failure != nil {
		return state.failure
	}
	own := &parts[len(parts)-1]
	if own.keys == nil {
		own.keys = map[string]domain.IdempotencyKeyUse{}
	}
	own.keys[digest] = use
	state.running[use.Instance] = use.Instance != ""
	return nil
}

// FindIdempotencyKey implements [ports.History].
func (h *History) FindIdempotencyKey(digest string) (latest domain.IdempotencyKeyUse, _ error) {
	state, parts := h.lock()
	defer state.mu.Unlock()
	for _, part := range parts {
		if use, found := part.keys[digest]; found && !use.At.Before(latest.At) {
			latest = use
		}
	}
	return latest, nil
}

// LockIdempotencyKeys implements [ports.History].
func (h *History) LockIdempotencyKeys(ctx context.Context) (unlock func(), err error) {
	state, _ := h.lock()
	defer state.mu.Unlock()
	if err := state.changed.await(ctx, &state.mu, func() bool { return !state.keysLocked }); err != nil {
		return nil, err
	}
	state.keysLocked = true
	return func() {
		state.mu.Lock()
		defer state.mu.Unlock()
		state.keysLocked = false
		state.changed.notify()
	}, nil
}

// IsRunning implements [ports.History].
func (h *History) IsRunning(instance string) bool {
	state, _ := h.lock()
	defer state.mu.Unlock()
	return state.running[instance]
}

// EndRun implements [ports.History]. Call it while a server runs to show others what a SIGKILL would leave.
func (h *History) EndRun(instance string) {
	state, _ := h.lock()
	defer state.mu.Unlock()
	delete(state.running, instance)
}

// Private implements [ports.History].
func (h *History) Private() ports.History { return &History{open: cmp.Or(h.open, h)} }

// Clear implements [ports.History].
func (h *History) Clear() (paths []string, err error) {
	for _, entry := range h.entries() {
		paths = append(paths, entry.Paths()...)
	}
	state, parts := h.lock()
	defer state.mu.Unlock()
	if state.failure != nil {
		return nil, state.failure
	}
	for i, part := range parts {
		parts[i] = historyPart{copies: part.copies}
		part.copies.Clear()
	}
	return paths, nil
}

// Fail refuses every write with err, as a full disk does, until it is called with nil.
func (h *History) Fail(err error) {
	state, _ := h.lock()
	defer state.mu.Unlock()
	state.failure = err
}
