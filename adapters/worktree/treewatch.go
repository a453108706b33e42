package worktree

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// lookTimeout is how long a hook waits for a look. The look then goes on, so that the next is quick.
	lookTimeout = 2 * time.Second
	blobTimeout = time.Second
	// maxStepBytes bounds the content of one command's changes, before and after together.
	maxStepBytes = 64 << 20
)

var errTooSlow = errors.New(changes.TooSlow)

// Prepare implements [ports.Project].
func (p *Project) Prepare() {
	p.prepare.Do(func() { p.background.Go(func() { _, _ = p.lookInTime(p.life, beforeCommand, &snapshot{}) }) })
}

func (p *Project) lookInTime(ctx context.Context, when moment, earlier *snapshot) (*snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	select {
	case p.looking <- struct{}{}:
	case <-ctx.Done():
		return nil, errTooSlow
	}
	var taken *snapshot
	done := make(chan error, 1)
	p.background.Go(func() {
		defer func() { <-p.looking }()
		var err error
		taken, err = p.look(when, earlier)
		done <- err
	})
	select {
	case err := <-done:
		return taken, err
	case <-ctx.Done():
		return nil, errTooSlow
	}
}

// treeWatch watches the worktree around a command.
type treeWatch struct {
	project  *Project
	before   *snapshot
	failure  error
	follower follower
	// latest and versions are what the follower saw. Each file's versions are oldest first.
	latest   *snapshot
	versions map[string][]treeVersion
}

type treeVersion struct {
	entry *entry
	at    time.Time
}

// WatchAll implements [ports.Project].
func (p *Project) WatchAll() ports.Watch {
	w := &treeWatch{project: p, versions: map[string][]treeVersion{}}
	w.before, w.failure = p.lookInTime(p.life, beforeCommand, &snapshot{})
	w.latest = w.before
	p.watches.Add(1)
	return w
}

func (w *treeWatch) Follow() {
	count := 0
	w.follower.start(w.project, func(ctx context.Context) bool {
		if w.failure != nil {
			return false
		}
		next, err := w.project.lookInTime(ctx, later, w.before)
		if err == nil {
			count += w.noteVersions(next)
		}
		return err == nil && count < mostVersions
	})
}

// noteVersions records how a snapshot differs from the latest, and returns in how many files.
func (w *treeWatch) noteVersions(next *snapshot) (count int) {
	now, gone := time.Now(), map[stat]bool{}
	note := func(path string, e *entry, found stat) {
		version := treeVersion{e, now}
		if !gone[found] { // or else the file came with its folder, which leaves its own times as they were
			version.at = changedAt(filepath.Join(next.top, path), found, w.before.at, now)
		}
		w.versions[path] = append(w.versions[path], version)
		count++
	}
	for path, e := range w.latest.files {
		if next.files[path] == nil {
			note(path, nil, stat{})
			gone[e.stat] = true
		}
	}
	for path, e := range next.files {
		if old := w.latest.files[path]; old != e && !old.state().Same(e.state()) {
			note(path, e, e.stat)
		}
	}
	w.latest = next
	return count
}

func (w *treeWatch) End(began time.Time) changes.Step {
	defer w.project.watches.Add(-1)
	w.follower.end()
	after, err := w.before, w.failure
	if err == nil {
		after, err = w.project.lookInTime(w.project.life, later, w.before)
	}
	if err == nil && after.top != w.before.top {
		err = errNoWorktree
	}
	if err != nil {
		return changes.Step{Incomplete: err.Error()}
	}
	w.noteVersions(after)
	step := changes.Step{Prefix: prefixOf(after.top, w.project.dir), MovedHead: after.head != w.before.head}
	var entries []*entry // two for each change
	hadFolder := sync.OnceValue(w.earlierFolders)
	for _, file := range slices.Sorted(maps.Keys(w.versions)) {
		old, next := w.entryAt(file, began), after.files[file]
		if old.state().Same(next.state()) {
			continue
		}
		change := w.project.place(filepath.Join(after.top, file))
		change.Before, change.After = old.state(), next.state()
		if old == nil && w.before.wasIgnored(file) {
			if time.Unix(0, next.stat.changed).Before(w.before.at) {
				continue
			}
			change.Before.Digest = "ignored" // it may well have been there, and nothing is known of it
		}
		for folder := path.Dir(change.Path); old == nil && !change.Hidden && folder != "." && !hadFolder()[step.Prefix+folder]; folder = path.Dir(folder) {
			change.NewFolder = folder
		}
		step.Changes, entries = append(step.Changes, change), append(entries, old, next)
	}
	w.addContent(&step, entries)
	return step
}

// entryAt returns a file as it was when the command began.
func (w *treeWatch) entryAt(path string, began time.Time) *entry {
	found := w.before.files[path]
	for _, version := range w.versions[path] {
		if version.at.Before(began) && began.After(w.before.at) {
			found = version.entry
		}
	}
	return found
}

// earlierFolders returns the folders that were there before the command.
func (w *treeWatch) earlierFolders() map[string]bool {
	folders := map[string]bool{}
	for _, file := range slices.Concat(slices.Collect(maps.Keys(w.before.files)), w.before.untracked, w.before.ignored) {
		for folder := path.Dir(file); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

// addContent gives the step's states their content. If there is too much, it gives none any, so that the command is not undone in part.
func (w *treeWatch) addContent(step *changes.Step, entries []*entry) {
	var size int64
	var ids []string
	for _, e := range entries {
		if e != nil && (e.copied || e.blob != "") {
			size += e.stat.size
		}
		if e != nil && e.blob != "" {
			ids = append(ids, e.blob)
		}
	}
	if size > maxStepBytes || len(step.Changes) > changes.MaxFiles {
		step.Incomplete = changes.TooMuch
		return
	}
	ctx, cancel := context.WithTimeout(w.project.life, blobTimeout)
	defer cancel()
	blobs := readBlobs(ctx, w.before.top, ids)
	if ctx.Err() != nil {
		step.Incomplete = changes.TooSlow
		return
	}
	for i := range step.Changes {
		change := &step.Changes[i]
		change.Before.Content, change.After.Content = w.contentOf(entries[2*i], blobs), w.contentOf(entries[2*i+1], blobs)
	}
}

// contentOf returns nil unless it has the very bytes.
func (w *treeWatch) contentOf(e *entry, blobs map[string][]byte) (content []byte) {
	switch {
	case e == nil:
		return nil
	case e.copied:
		content = w.project.scratch.get(e.place, e.stat.size)
	case e.crlf:
		content = bytes.ReplaceAll(blobs[e.blob], []byte("\n"), []byte("\r\n"))
	case e.blob != "":
		content = blobs[e.blob]
	default:
		return nil
	}
	if found := changes.File(content, 0); found.Digest == e.digest {
		return found.Content
	}
	return nil
}
