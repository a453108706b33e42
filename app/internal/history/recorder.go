package history

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// flushDelay is how long events gather for one write in the background. A SIGKILL can lose that much.
	flushDelay = 20 * time.Millisecond
	// syncTimeout is how long a store that has stalled may hold a prompt up.
	syncTimeout = time.Second
	// retryDelay is how long events wait for another try while the store fails, as on a full disk.
	retryDelay = time.Second
	// eventsAtOnce bounds one write, and so the work of a try that fails.
	eventsAtOnce = 1024
	// maxUnwrittenBytes bounds what waits for a store that has stalled or fails.
	maxUnwrittenBytes = 32 << 20
)

// Recorder writes prompt events to the store, and reads entries back. It keeps
// the latest in memory too, so they are listed even if the store fails or is absent.
// It is safe for concurrent use.
type Recorder struct {
	store ports.History
	log   *zap.Logger

	// writeMu keeps batches in order, and guards the three after it.
	writeMu        sync.Mutex
	failing, ended bool
	retry          *time.Timer

	mu             sync.Mutex
	recent         recentEntries
	diffs          recentDiffs
	unwritten      []domain.PromptEvent
	unwrittenBytes int
	dropped        int
	// cleared has the prompts that were open when the history was deleted. Nothing more of them is kept.
	cleared []string
}

// record takes an event from the dispatcher's stream, and reports whether it changed the history.
func (r *Recorder) record(event domain.PromptEvent) bool {
	neverListed := event.Withdrawn && event.Status == ""
	noNews := event.Transient || event.Kind == domain.UpdateUnanswered && event.Status == domain.StatusAnswered
	if event.PromptID == "" || neverListed || noNews {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.wasCleared(event.PromptID) {
		return false
	}
	if event.Kind == domain.UpdateStanding { // readers add the standing as it is when they read
		return true
	}
	r.recent.apply(event)
	if event.Work != nil && event.Work.File != nil {
		r.diffs.put(event.PromptID, event.Work.File.Path, event.Work.Diff)
	}
	r.addUnwritten(event)
	return true
}

// MarkPending implements [prompts.Recorder]. This server's own readers go on seeing the prompt as queued.
func (r *Recorder) MarkPending(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.wasCleared(id) {
		r.addUnwritten(domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateStatus, PromptID: id, Status: domain.StatusPending}})
	}
}

func (r *Recorder) wasCleared(id string) bool {
	_, cleared := slices.BinarySearch(r.cleared, id)
	return cleared
}

// addUnwritten has an event go to the store with the next write. The caller holds mu.
func (r *Recorder) addUnwritten(event domain.PromptEvent) {
	if r.store == nil {
		return
	}
	size := sizeOfEvent(event)
	if r.unwrittenBytes+size > maxUnwrittenBytes {
		r.dropped++
		return
	}
	if len(r.unwritten) == 0 {
		time.AfterFunc(flushDelay, r.flush)
	}
	r.unwritten = append(r.unwritten, event)
	r.unwrittenBytes += size
}

func sizeOfEvent(event domain.PromptEvent) int {
	size := entryOverhead + len(event.Text)
	if event.Work != nil {
		size += len(event.Work.Diff)
	}
	if event.Prompt != nil {
		size += sizeOf(*event.Prompt)
	}
	return size
}

// Sync implements [prompts.Recorder].
func (r *Recorder) Sync() {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		r.flush()
	}()
	select {
	case <-flushed:
	case <-time.After(syncTimeout):
	}
}

// flush returns once every event recorded so far has been offered to the store. What that fails to take is offered again later.
func (r *Recorder) flush() {
	r.writeMu.Lock()
	defer r.writeMu.Unlock()
	r.mu.Lock()
	events, dropped := r.unwritten, r.dropped
	r.unwritten, r.unwrittenBytes, r.dropped = nil, 0, 0
	r.mu.Unlock()
	if dropped > 0 {
		r.log.Warn("events are missing from the history, since too many waited to be written", zap.Int("events", dropped))
	}
	for len(events) > 0 {
		count := min(len(events), eventsAtOnce)
		if err := r.store.Append(events[:count]); err != nil {
			r.keepForRetry(events, err)
			return
		}
		events, r.failing = events[count:], false
	}
}

func (r *Recorder) keepForRetry(events []domain.PromptEvent, cause error) {
	if !r.failing {
		r.log.Warn("the history cannot be written, so prompts are kept in memory until it can", zap.Error(cause))
	}
	r.failing = true
	if r.retry != nil {
		r.retry.Stop()
	}
	if r.ended {
		return
	}
	r.retry = time.AfterFunc(retryDelay, r.flush)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range events {
		r.unwrittenBytes += sizeOfEvent(event)
	}
	r.unwritten = append(events, r.unwritten...)
}

// end makes the last try.
func (r *Recorder) end() {
	r.writeMu.Lock()
	r.ended = true
	r.writeMu.Unlock()
	r.flush()
}

// findRecent returns a copy of an entry that is in memory, or nil.
func (r *Recorder) findRecent(id string) *domain.HistoryEntry {
	r.mu.Lock()
	defer r.mu.Unlock()
	if entry, found := r.recent.find(id); found {
		return &entry
	}
	return nil
}

// Find returns one entry, or an error that wraps [domain.ErrUnknownPrompt].
func (r *Recorder) Find(id string) (domain.HistoryEntry, error) {
	if entry := r.findRecent(id); entry != nil {
		return *entry, nil
	}
	if r.store == nil {
		return domain.HistoryEntry{}, fmt.Errorf("%w: %.64q is not among this server's latest, and it keeps no history", domain.ErrUnknownPrompt, id)
	}
	r.flush()
	entry, err := r.store.Find(id)
	if err != nil && !errors.Is(err, domain.ErrUnknownPrompt) {
		err = fmt.Errorf("%w: %.64q is not among this server's latest, and the history cannot be read: %w", domain.ErrUnknownPrompt, id, err)
	}
	return entry, err
}

// list returns the entries that a query selects, from memory and from the store.
func (r *Recorder) list(query domain.HistoryQuery) []domain.HistoryEntry {
	var stored []domain.HistoryEntry
	if r.store != nil {
		r.flush()
		var err error
		stored, err = r.store.List(query)
		if err != nil {
			r.log.Warn("the history cannot be read, so only this server's latest prompts are listed", zap.Error(err))
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	stored = slices.DeleteFunc(stored, func(entry domain.HistoryEntry) bool {
		_, inMemory := r.recent.find(entry.ID)
		return inMemory
	})
	return query.Select(append(stored, r.recent.all()...))
}

// clear deletes the history from memory and from the store. It holds back writes until
// both are done, so that a prompt which arrives meanwhile is not half deleted. It returns the paths of the prompts' files.
func (r *Recorder) clear(dispatcher *prompts.Dispatcher) (paths []string, err error) {
	r.writeMu.Lock()
	defer r.writeMu.Unlock()
	dispatcher.Clear(func(open []string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, entry := range r.recent.all() {
			paths = append(paths, entry.Paths()...)
		}
		r.recent, r.diffs, r.unwritten, r.unwrittenBytes, r.cleared = recentEntries{}, recentDiffs{}, nil, 0, open
	})
	if r.store == nil {
		return paths, nil
	}
	stored, err := r.store.Clear()
	return append(paths, stored...), err
}
