package worktree

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// mostFiles is the largest worktree that is watched.
	mostFiles = 200_000
	readers   = 4
)

var (
	errNoWorktree = errors.New(changes.OutsideWorktree)
	errTooMany    = errors.New("the worktree has more than " + units.Count(mostFiles) + " files, which is too many to watch")
)

// entry is one file of a snapshot. It never changes, so snapshots share it.
type entry struct {
	stat   stat
	digest string
	// settled is false for a file that was read so soon after a change that the next one might not show in its times.
	settled bool
	// blob, if set, is the git object that has the content. With crlf, git has it with LF line ends.
	blob string
	crlf bool
	// copied says that the content is in the scratch, at place.
	copied bool
	place  int64
}

// state has no content. e may be nil, for a file that does not exist.
func (e *entry) state() changes.State {
	switch {
	case e == nil:
		return changes.State{}
	case e.stat.kind == link:
		return changes.State{Digest: e.digest, Link: true}
	}
	return changes.State{Digest: e.digest, Mode: e.stat.mode}
}

// snapshot is the worktree at one moment. Its paths are from its top.
type snapshot struct {
	top   string
	at    time.Time
	files map[string]*entry
	head  string
	// ignored and untracked have files, and folders that end in a slash. Only a look before a command has them.
	ignored, untracked []string
}

// moment is when a look is taken.
type moment int

const (
	beforeCommand moment = iota
	later
)

// look takes a snapshot, which has at least those of earlier's files that are still there. p.looking must be held.
func (p *Project) look(when moment, earlier *snapshot) (*snapshot, error) {
	next := &snapshot{top: topOf(p.dir), at: time.Now()}
	if next.top == "" {
		return nil, errNoWorktree
	}
	if next.top != p.latest.top || when == beforeCommand && p.reclaimScratch() {
		p.latest = &snapshot{top: next.top}
	}
	ctx, cancel := context.WithTimeout(p.life, gitTimeout)
	defer cancel()
	var others []string
	var git errgroup.Group
	git.Go(func() error { return p.index.refresh(ctx, next.top) })
	git.Go(func() (err error) {
		others, err = listFiles(ctx, next.top, "--others", "--exclude-standard")
		return err
	})
	git.Go(func() error {
		next.head = headOf(ctx, next.top)
		return nil
	})
	if when == beforeCommand {
		git.Go(func() error { return next.listUntracked(ctx) })
	}
	unchanged := p.unchangedFiles() // while git works
	if git.Wait() != nil || next.wasIgnored(prefixOf(next.top, p.dir)) {
		return nil, errNoWorktree
	}
	if len(p.index.blobs)+len(others) > mostFiles {
		return nil, errTooMany
	}

	next.files = make(map[string]*entry, len(unchanged))
	toRead := map[string]bool{}
	for _, paths := range []iter.Seq[string]{maps.Keys(p.index.blobs), slices.Values(others), maps.Keys(earlier.files)} {
		for path := range paths {
			if known := unchanged[path]; known != nil {
				next.files[path] = known
			} else {
				toRead[path] = true
			}
		}
	}
	maps.Copy(next.files, inParallel(slices.Collect(maps.Keys(toRead)), func(path string) *entry { return p.readEntry(next.top, path) }))
	if p.life.Err() != nil {
		return nil, p.life.Err()
	}
	p.latest = next
	return next, nil
}

// listUntracked asks git once for all that it does not track, with whole folders as one entry, and then which of those it ignores.
func (s *snapshot) listUntracked(ctx context.Context) (err error) {
	s.untracked, err = listFiles(ctx, s.top, "--others", "--directory")
	if err != nil || len(s.untracked) == 0 {
		return err
	}
	args := []string{"--others", "--ignored", "--exclude-standard", "--directory", "--"}
	const mostArguments = 100
	if len(s.untracked) <= mostArguments { // that spares git a second walk through the tracked folders
		for _, path := range s.untracked {
			args = append(args, ":(literal)"+path)
		}
	}
	s.ignored, err = listFiles(ctx, s.top, args...)
	slices.Sort(s.ignored)
	return err
}

// wasIgnored reports whether git ignored a path, or one of its folders. It also lists a folder
// that only holds ignored files, followed by those. Such a folder is not itself ignored.
func (s *snapshot) wasIgnored(path string) bool {
	for end := 1; end <= len(path); end++ {
		if end < len(path) && path[end-1] != '/' {
			continue
		}
		i, found := slices.BinarySearch(s.ignored, path[:end])
		if found && (path[end-1] != '/' || i+1 == len(s.ignored) || !strings.HasPrefix(s.ignored[i+1], path[:end])) {
			return true
		}
	}
	return false
}

// unchangedFiles returns the entries of the latest look that still hold.
func (p *Project) unchangedFiles() map[string]*entry {
	latest := p.latest
	return inParallel(slices.Collect(maps.Keys(latest.files)), func(path string) *entry {
		if known := latest.files[path]; known.settled && known.stat == lstat(latest.top+"/"+path) {
			return known
		}
		return nil
	})
}

// inParallel returns the entries that are not nil, by path.
func inParallel(paths []string, entryOf func(path string) *entry) map[string]*entry {
	entries := make([]*entry, len(paths))
	var workers sync.WaitGroup
	for worker := range readers {
		workers.Go(func() {
			for i := worker; i < len(paths); i += readers {
				entries[i] = entryOf(paths[i])
			}
		})
	}
	workers.Wait()
	byPath := make(map[string]*entry, len(paths))
	for i, found := range entries {
		if found != nil {
			byPath[paths[i]] = found
		}
	}
	return byPath
}

// readEntry reads a file, and makes sure that its content can be had again. It returns nil if there is no file.
func (p *Project) readEntry(top, path string) *entry {
	full, now := filepath.Join(top, path), time.Now()
	found := lstat(full)
	if !found.isFile() || obstacleTo(top, path) != "" || p.life.Err() != nil {
		return nil
	}
	state, _ := readState(full, found) // a file that cannot be read is listed with no content
	e := &entry{stat: found, digest: state.Digest, settled: found.isSettled(now)}
	known, id := p.latest.files[path], p.index.blobs[path]
	switch {
	case state.Content == nil || p.place(full).Hidden:
	case known != nil && known.digest == e.digest:
		e.blob, e.crlf, e.copied, e.place = known.blob, known.crlf, known.copied, known.place
	case id != "" && isBlob(id, state.Content):
		e.blob = id
	case id != "" && isBlobWithCRLF(id, state.Content):
		e.blob, e.crlf = id, true
	default:
		e.place, e.copied = p.scratch.put(state.Content)
	}
	return e
}

// isBlobWithCRLF spares a copy of every file where git's autocrlf is on.
func isBlobWithCRLF(id string, content []byte) bool {
	return bytes.Count(content, []byte("\n")) == bytes.Count(content, []byte("\r\n")) && isBlob(id, bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
}

// reclaimScratch empties the scratch if no watch needs it and much of it is out of date. All files must then be read again.
func (p *Project) reclaimScratch() bool {
	var inUse int64
	for _, e := range p.latest.files {
		if e.copied {
			inUse += e.stat.size
		}
	}
	if p.watches.Load() > 0 || !p.scratch.isWasteful(inUse) {
		return false
	}
	p.scratch.reset()
	return true
}
