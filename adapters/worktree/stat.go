package worktree

import (
	"path/filepath"
	"time"
)

type kind uint8

const (
	missing kind = iota
	plain
	link
	// other is a folder, a pipe or a device.
	other
)

// stat is what tells, with no read, that a file may have changed. Its times are in nanoseconds.
type stat struct {
	size, modified int64
	// changed is the time of any change, which no program can set back. Windows lacks it, and has the later of two others here.
	changed int64
	inode   uint64
	mode    uint32
	kind    kind
}

func (s stat) isFile() bool { return s.kind == plain || s.kind == link }

// clockLag is how far a file's time may be behind the clock.
const clockLag = 20 * time.Millisecond

// isSettled reports whether any further change would show in the file's times. Some file systems keep only every other second.
func (s stat) isSettled(now time.Time) bool {
	lag := clockLag
	if s.changed%int64(time.Second) == 0 {
		lag = 2 * time.Second
	}
	return now.Sub(time.Unix(0, s.changed)) > lag
}

// changedAt returns a time by which the file at path had become as it was found at seen. Its own time counts only if
// that is after since: a file that came with its folder keeps an old one. For a file that is gone, its folder's counts.
func changedAt(path string, found stat, since, seen time.Time) time.Time {
	for ; found.kind == missing && path != filepath.Dir(path); found = lstat(path) {
		path = filepath.Dir(path)
	}
	own := time.Unix(0, found.changed)
	if found.changed%int64(time.Second) == 0 || own.Before(since.Add(-clockLag)) || own.After(seen) {
		return seen
	}
	return own
}
