package history

import (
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

// hold takes a run's lock, if this process does not have it yet. If that fails, other processes think that the run has ended.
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

func (r *runLocks) release(instance string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if lock := r.held[instance]; lock != nil {
		_ = lock.Close()           // the end of the process frees it too
		_ = os.Remove(lock.Path()) // an unlocked file says the same
		delete(r.held, instance)
	}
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

// settle gives each entry that a killed server left open the reason why no answer is coming.
func (r *runLocks) settle(entries []domain.HistoryEntry) {
	for i, entry := range entries {
		if entry.IsOpen() && !r.isRunning(entry.Instance) {
			entries[i] = entry.AfterRunEnded()
		}
	}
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
