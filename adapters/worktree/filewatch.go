package worktree

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// followEvery is the least time between two looks while a dialog is open. Those take at most a twentieth of the time.
	followEvery   = 100 * time.Millisecond
	followSpacing = 20
	// mostVersions bounds what is kept of the changes during one dialog.
	mostVersions = 1000
	// mostFileVersions does that for one file, whose versions are in memory.
	mostFileVersions = 8
)

// follower calls look now and then, from its start until it is stopped or look returns false.
type follower struct {
	once sync.Once
	stop context.CancelFunc
	done chan struct{}
}

func (f *follower) start(p *Project, look func(context.Context) (more bool)) {
	f.once.Do(func() {
		var ctx context.Context
		ctx, f.stop = context.WithCancel(p.life)
		f.done = make(chan struct{})
		p.background.Go(func() {
			defer close(f.done)
			for pause, more := followEvery, true; more; {
				select {
				case <-ctx.Done():
					return
				case <-time.After(pause):
				}
				began := time.Now()
				more = look(ctx)
				pause = max(followEvery, followSpacing*time.Since(began))
			}
		})
	})
}

// end returns once no look runs.
func (f *follower) end() {
	f.once.Do(func() {})
	if f.stop != nil {
		f.stop()
		<-f.done
	}
}

// fileWatch watches one file.
type fileWatch struct {
	project  *Project
	path     string
	change   changes.Change
	since    time.Time
	follower follower
	// latest and versions are what the follower saw, oldest first.
	latest   stat
	versions []fileVersion
}

type fileVersion struct {
	state changes.State
	at    time.Time
}

// Peek implements [ports.Project].
func (p *Project) Peek(path string) changes.Change { return p.watchFile(path).change }

// WatchFile implements [ports.Project].
func (p *Project) WatchFile(path string) ports.Watch { return p.watchFile(path) }

func (p *Project) watchFile(given string) *fileWatch {
	if !filepath.IsAbs(given) {
		given = filepath.Join(p.dir, given)
	}
	w := &fileWatch{project: p, path: realpath.Resolve(given), since: time.Now()}
	w.change = p.place(w.path)
	w.change.Hidden = w.change.Hidden || mask.IsCredentialFile(filepath.ToSlash(given))
	w.change.Before = w.read().state
	if !w.change.Hidden {
		w.change.NewFolder = p.missingFolder(w.change.Path)
	}
	return w
}

func (w *fileWatch) read() fileVersion {
	w.latest = lstat(w.path)
	state, _ := readState(w.path, w.latest) // a file that cannot be read is listed with no content
	if w.change.Hidden {
		state.Content = nil
	}
	return fileVersion{state, changedAt(w.path, w.latest, w.since, time.Now())}
}

func (w *fileWatch) Follow() {
	w.follower.start(w.project, func(context.Context) bool {
		if lstat(w.path) != w.latest {
			w.versions = append(w.versions[max(0, len(w.versions)-mostFileVersions+1):], w.read())
		}
		return true
	})
}

func (w *fileWatch) End(began time.Time) changes.Step {
	w.follower.end()
	last := w.read()
	for _, version := range append(w.versions, last) {
		if version.at.Before(began) && began.After(w.since) {
			w.change.Before = version.state
		}
	}
	if w.change.After = last.state; w.change.After.Same(w.change.Before) {
		return changes.Step{}
	}
	return changes.Step{Changes: []changes.Change{w.change}, Prefix: prefixOf(topOf(w.project.dir), w.project.dir)}
}
