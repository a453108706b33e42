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
		pending, receipt := entry.Status == domain.StatusPending, entry.Receipt()
		open := entry.Unanswered == "" && (pending || entry.ExpectsReply && receipt.Status != domain.StatusAnswered)
		if !open || r.isRunning(entry.Instance) {
			continue
		}
		entries[i].Status, entries[i].Unanswered = receipt.Status, cmp.Or(receipt.Unanswered, "the server stopped before an answer came")
		if pending {
			entries[i].Unanswered = "the server stopped while it wrote this to Claude Code, so it may not have arrived"
		}
	}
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
