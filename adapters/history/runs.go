package history

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// runLocks tells a server that still runs from one that was killed. Each holds a
// lock on a file of its own, which the system frees however the process ends.
type runLocks struct {
	dir string

	mu   sync.Mutex
	held map[string]*flock.Flock
}

func (r *runLocks) path(instance string) string {
	return filepath.Join(r.dir, strings.Map(plainRune, instance))
}

// hold takes a run's lock, unless it has it. If that fails, other processes take the run for ended.
func (r *runLocks) hold(instance string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held[instance] != nil {
		return
	}
	if r.held == nil {
		r.held = map[string]*flock.Flock{}
	}
	lock := flock.New(r.path(instance))
	r.held[instance] = lock
	if os.MkdirAll(r.dir, 0o700) == nil {
		_, _ = lock.TryLock()
	}
}

func (r *runLocks) releaseAll() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, lock := range r.held {
		err = errors.Join(err, lock.Close())
		_ = os.Remove(lock.Path()) // an unlocked file says the same
	}
	r.held = nil
	return err
}

func (r *runLocks) isRunning(instance string) bool {
	r.mu.Lock()
	own := r.held[instance] != nil
	r.mu.Unlock()
	if own {
		return true
	}
	probe := flock.New(r.path(instance), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// markOrphans gives each entry that a killed server left open the reason why no answer is coming.
func (r *runLocks) markOrphans(entries []domain.HistoryEntry) {
	for i, entry := range entries {
		entries[i].Work = r.failOrphanedSteps(entry)
		if status, cause := fateAfterCrash(entry); cause != "" && !r.isRunning(entry.Instance) {
			entries[i].Status, entries[i].Unanswered = status, cause
		}
	}
}

// fateAfterCrash returns what an entry's status and cause are if its server is dead. One that is not open gets no cause.
func fateAfterCrash(entry domain.HistoryEntry) (status domain.Status, cause string) {
	switch receipt := entry.Receipt(); {
	case entry.Unanswered != "":
	case entry.Status == domain.StatusQueued:
		return domain.StatusNotSent, domain.CauseQueueEnded
	case entry.Status == domain.StatusPending:
		return entry.Status, "the server stopped while it wrote this to Claude Code, so it may not have arrived"
	case entry.Status == domain.StatusWritten && entry.Hooks:
		return entry.Status, domain.CauseNeverTaken
	case entry.ExpectsReply && receipt.Status != domain.StatusAnswered:
		return receipt.Status, cmp.Or(receipt.Unanswered, domain.CauseStopped)
	}
	return entry.Status, ""
}

func (r *runLocks) failOrphanedSteps(entry domain.HistoryEntry) *domain.Work {
	work := entry.Work
	if work == nil {
		return nil
	}
	for _, step := range entry.Work.Steps {
		if step.State == domain.StepRunning && !r.isRunning(entry.Instance) {
			step.State = domain.StepFailed
			work = work.With(domain.WorkChange{Step: &step})
		}
	}
	return work
}

// removeStale removes the files of killed servers. It spares new ones, which may be about to be locked.
func (r *runLocks) removeStale() {
	files, _ := os.ReadDir(r.dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()).Abs() > time.Hour && !r.isRunning(file.Name()) {
			_ = os.Remove(filepath.Join(r.dir, file.Name()))
		}
	}
}
