package fake

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Project is a [ports.Project] in memory, whose files are all in one git worktree. A test changes them
// with Write. It has no folders of their own, and no link leads anywhere. The zero value is ready to use.
type Project struct {
	mu       sync.Mutex
	versions []fileVersion // oldest first
}

type fileVersion struct {
	path  string
	state changes.State
	at    time.Time
}

var _ ports.Project = (*Project)(nil)

// Prepare implements [ports.Project]. There is nothing to prepare.
func (*Project) Prepare() {}

// Peek implements [ports.Project].
func (p *Project) Peek(file string) changes.Change {
	state, _, _ := p.Read(file)
	return changeOf(file, state, changes.State{})
}

func changeOf(file string, before, after changes.State) changes.Change {
	change := changes.Change{Path: file, Hidden: path.IsAbs(file) || mask.IsCredentialFile(file), Before: before, After: after}
	if change.Hidden {
		change.Before.Content, change.After.Content = nil, nil
	}
	return change
}

// WatchFile implements [ports.Project]. An absolute path is outside the project.
func (p *Project) WatchFile(file string) ports.Watch {
	p.mu.Lock()
	defer p.mu.Unlock()
	return watch{p, file, len(p.versions)}
}

// WatchAll implements [ports.Project].
func (p *Project) WatchAll() ports.Watch { return p.WatchFile("") }

// Read implements [ports.Project].
func (p *Project) Read(file string) (state changes.State, obstacle string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	files := filesAfter(p.versions)
	for other, found := range files {
		if found.Exists() && strings.HasPrefix(file, other+"/") {
			obstacle = other
		} else if found.Exists() && strings.HasPrefix(other, file+"/") {
			obstacle = file
		}
	}
	return files[file], obstacle, nil
}

// Write implements [ports.Project].
func (p *Project) Write(file string, state changes.State, _ string) (madeFolder string, err error) {
	if _, obstacle, _ := p.Read(file); obstacle != "" && state.Exists() {
		return "", fmt.Errorf("%s is in the way", obstacle)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.versions = append(p.versions, fileVersion{file, state, time.Now()})
	return "", nil
}

func filesAfter(versions []fileVersion) map[string]changes.State {
	files := map[string]changes.State{}
	for _, version := range versions {
		files[version.path] = version.state
	}
	return files
}

// watch is of one file, or of all if that is "". It began when the project had that many versions.
type watch struct {
	project  *Project
	file     string
	versions int
}

func (watch) Follow() {}

func (w watch) End(began time.Time) (step changes.Step) {
	w.project.mu.Lock()
	defer w.project.mu.Unlock()
	all := w.project.versions
	for w.versions < len(all) && all[w.versions].at.Before(began) {
		w.versions++
	}
	before, after := filesAfter(all[:w.versions]), filesAfter(all)
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if (w.file == "" || w.file == file) && !before[file].Same(after[file]) {
			step.Changes = append(step.Changes, changeOf(file, before[file], after[file]))
		}
	}
	return step
}
