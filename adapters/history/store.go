// Package history keeps each project's conversation in append-only files under the cache folder:
//
//	history/<project>-<digest of its path>/2026-01-02.000000.v1.jsonl   events, about 1 MiB a file
//	history/<project>-<digest of its path>/keys/2026-01-02.a7.v1        idempotency keys, by their first two digits
//	history/<project>-<digest of its path>/undo/<prompt>/               the list of its changes, and copies of the files
//	history/<project>-<digest of its path>.private/                     the same, for what private servers were told
//	history/runs/<instance>                                             locked while that server runs
//
// Servers that share a folder append whole batches to the same file, and need no lock for that.
// Nothing is read at start-up, and no file stays open but the lock. A torn line costs only itself.
//
// They are plain files because several processes use them at once, which bbolt does not allow, and because merely
// linking SQLite adds about a quarter to idle memory.
package history

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Store is a [ports.History] on disk. It creates nothing before its first write.
type Store struct {
	root string
	// dir is the folder that is written. folders are those that are read, and end with it.
	dir     string
	folders []string
	runs    *runLocks
	spans   spanCache
	// readers bounds the memory of scans, each of which holds one file.
	readers chan struct{}

	mu        sync.Mutex // lets one goroutine append at a time
	prunedFor string     // the day of the last pruning
	// torn is the whole lines that a failed append did write, which its next try leaves out.
	torn []byte
}

var _ ports.History = (*Store)(nil)

// Open returns the history of the project in projectDir, an absolute path with no links in it.
func Open(cacheDir, projectDir string) *Store {
	root := filepath.Join(cacheDir, "history")
	name := fmt.Sprintf("%.40s-%.8x", strings.Map(plainRune, filepath.Base(projectDir)), sha256.Sum256([]byte(projectDir)))
	dir := filepath.Join(root, name)
	return &Store{root: root, dir: dir, folders: []string{dir}, runs: &runLocks{dir: filepath.Join(root, "runs")}, readers: make(chan struct{}, 2)}
}

// Private implements [ports.History]. The result writes to a folder of its own.
func (s *Store) Private() ports.History { return s.private() }

func (s *Store) private() *Store {
	open := s.folders[0]
	dir := open + ".private"
	return &Store{root: s.root, dir: dir, folders: []string{open, dir}, runs: s.runs, readers: s.readers}
}

func plainRune(c rune) rune {
	if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
		return c
	}
	return '_'
}

// Dir returns the folder that holds the project's history, if it has any.
func (s *Store) Dir() string { return s.dir }

// Exists reports whether the project has a history, open or private.
func (s *Store) Exists() bool {
	return slices.ContainsFunc(s.private().folders, func(dir string) bool {
		_, err := os.Stat(dir)
		return err == nil
	})
}

// IsRunning implements [ports.History], for any project of this cache folder.
func (s *Store) IsRunning(instance string) bool { return s.runs.isRunning(instance) }

// EndRun implements [ports.History].
func (s *Store) EndRun(instance string) { s.runs.release(instance) }

// Append implements [ports.History].
func (s *Store) Append(events []domain.PromptEvent) error {
	const usualOverhead = 256
	size := 0
	for _, event := range events {
		size += usualOverhead + len(event.Text)
		if event.Prompt != nil {
			size += len(event.Prompt.Text)
			s.runs.hold(event.Prompt.Instance)
		}
	}
	// The first line break ends any torn line before it, which then costs only itself.
	batch := append(make([]byte, 0, size+size/4), '\n')
	for _, event := range events {
		batch = appendRecord(batch, event)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name, isNew, err := currentSegment(s.dir, time.Now())
	if err != nil {
		return err
	}
	s.pruneIfDue(isNew)
	done := 0
	if len(s.torn) > 0 && bytes.HasPrefix(batch, s.torn) {
		done = len(s.torn)
	}
	written, err := appendTo(filepath.Join(s.dir, name), batch[done:])
	s.torn = nil
	if err != nil {
		// A line that lacks only its line break gets one from the next append.
		s.torn = batch[:bytes.LastIndexByte(batch[:min(len(batch), done+written+1)], '\n')]
	}
	return err
}

// List implements [ports.History].
func (s *Store) List(query domain.HistoryQuery) ([]domain.HistoryEntry, error) {
	return s.read(func(scan *scan) ([]domain.HistoryEntry, error) { return scan.list(query) })
}

// Find implements [ports.History].
func (s *Store) Find(id string) (domain.HistoryEntry, error) {
	entries, err := s.read(func(scan *scan) ([]domain.HistoryEntry, error) { return scan.find(id) })
	if err != nil {
		return domain.HistoryEntry{}, err
	}
	if len(entries) == 0 {
		return domain.HistoryEntry{}, fmt.Errorf("%w: %.64q is not in this project's history", domain.ErrUnknownPrompt, id)
	}
	return entries[0], nil
}

// Diffs implements [ports.History].
func (s *Store) Diffs(id string) (hunksByPath map[string]string, err error) {
	hunksByPath = map[string]string{}
	_, err = s.read(func(scan *scan) ([]domain.HistoryEntry, error) { return nil, scan.diffs(id, hunksByPath) })
	return hunksByPath, err
}

func (s *Store) read(search func(*scan) ([]domain.HistoryEntry, error)) ([]domain.HistoryEntry, error) {
	s.readers <- struct{}{}
	defer func() { <-s.readers }()
	scan := &scan{spans: &s.spans}
	for _, dir := range s.folders {
		segments, err := keptSegments(dir, time.Now())
		if err != nil {
			return nil, err
		}
		scan.segments = append(scan.segments, segments...)
	}
	entries, err := search(scan)
	s.runs.settle(entries)
	return entries, err
}

// Clear implements [ports.History].
func (s *Store) Clear() (paths []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.torn = nil
	for _, dir := range s.folders {
		paths = append(paths, pathsIn(dir)...)
		err = errors.Join(err, removeTree(dir))
	}
	return paths, err
}

// pathsIn returns the paths of the files of all the prompts that it can read in a folder.
func pathsIn(dir string) (paths []string) {
	names, _ := filesIn(dir, segmentSuffix)
	for _, name := range names {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		for line := range bytes.Lines(content) {
			if bytes.Contains(line, []byte(`"files":`)) || bytes.Contains(line, []byte(`"made":`)) {
				paths = append(paths, applyLine(domain.HistoryEntry{}, line).Paths()...)
			}
		}
	}
	return paths
}

// removeTree deletes what a folder holds now. A folder stays if another server has begun a file in it meanwhile.
func removeTree(dir string) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if file.IsDir() {
			err = errors.Join(err, removeTree(path))
		} else if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	_ = os.Remove(dir)
	return err
}

// pruneIfDue prunes once a day, and whenever a file is begun. The caller holds the mutex.
func (s *Store) pruneIfDue(newFile bool) {
	now := time.Now()
	if newFile || s.prunedFor != dayOf(now) {
		s.prunedFor = dayOf(now)
		prune(s.root, s.dir, now)
		s.runs.removeStale()
	}
}

// appendTo adds data to a file in one write, so that another process's cannot come in between.
func appendTo(path string, data []byte) (written int, err error) {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	file, err := os.OpenFile(path, flags, 0o600)
	// A clearing can remove the folder again, between any two of these steps.
	for tries := 0; errors.Is(err, fs.ErrNotExist) && tries < 5; tries++ {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			file, err = os.OpenFile(path, flags, 0o600)
		}
	}
	if err != nil {
		return 0, err
	}
	written, err = file.Write(data)
	return written, errors.Join(err, file.Close())
}
