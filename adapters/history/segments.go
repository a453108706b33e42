package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A segment is one file of events. Its name is its day and number, so names sort by age.
const (
	segmentSuffix = ".v1.jsonl"
	segmentBytes  = 1 << 20
	keptDays      = 30
	keptBytes     = 256 << 20
)

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// filesIn returns the sorted names in a folder that have a suffix. A missing folder has none.
func filesIn(dir, suffix string) (names []string, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), suffix) {
			names = append(names, file.Name())
		}
	}
	return names, err
}

// hasExpired reports whether a file's name begins with a day that is more than days before now. A name
// from the future, which a wrong clock gave, says nothing: the time of the file's last change counts then.
func hasExpired(path string, days int, now time.Time) bool {
	name, oldest := filepath.Base(path), dayOf(now.AddDate(0, 0, -days))
	if name < dayOf(now.AddDate(0, 0, 1)) {
		return name < oldest
	}
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if info.ModTime().After(now.Add(time.Minute)) {
		_ = os.Chtimes(path, now, now) // its days count from now
	}
	return dayOf(info.ModTime()) < oldest
}

type segment struct {
	path          string
	size, changed int64
}

// keptSegments returns the segments that have not expired, in the order in which they were written.
func keptSegments(dir string, now time.Time) (kept []segment, err error) {
	names, err := filesIn(dir, segmentSuffix)
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !hasExpired(path, keptDays, now) {
			kept = append(kept, segment{path, info.Size(), info.ModTime().UnixNano()})
		}
	}
	return kept, err
}

// currentSegment returns the segment to append to. Servers that look at the same moment choose the same one.
func currentSegment(dir string, now time.Time) (name string, isNew bool, err error) {
	names, err := filesIn(dir, segmentSuffix)
	if err != nil {
		return "", false, err
	}
	day, number := dayOf(now), 0
	// If the clock was set back, the newest segment is from a later day. It stays
	// the newest, and is followed by another each day, so that it can expire.
	if len(names) > 0 && names[len(names)-1] >= day {
		newest := names[len(names)-1]
		if info, err := os.Stat(filepath.Join(dir, newest)); err == nil && info.Size() < segmentBytes && (strings.HasPrefix(newest, day) || dayOf(info.ModTime()) == day) {
			return newest, false, nil
		}
		var digits string
		day, digits, _ = strings.Cut(strings.TrimSuffix(newest, segmentSuffix), ".")
		number, _ = strconv.Atoi(digits)
		number++
	}
	return fmt.Sprintf("%s.%06d%s", day, number, segmentSuffix), true, nil
}

// prune removes what has expired in every project, since nobody else would do that
// for one that is no longer used, and holds this project to its size. What it cannot remove, the next pruning may.
func prune(root, dir string, now time.Time) {
	projects, _ := os.ReadDir(root)
	for _, project := range projects {
		folder := filepath.Join(root, project.Name())
		removeOlder(folder, segmentSuffix, keptDays, now)
		removeOlder(filepath.Join(folder, keysFolder), keySuffix, 1, now)
		removeOldCopies(folder, now)
	}
	names, _ := filesIn(dir, segmentSuffix)
	total := int64(segmentBytes) // the segment that is about to grow
	for _, name := range slices.Backward(names) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
		if total > keptBytes {
			_ = os.Remove(path)
		}
	}
}

func removeOlder(dir, suffix string, days int, now time.Time) {
	names, _ := filesIn(dir, suffix)
	for _, name := range names {
		if path := filepath.Join(dir, name); hasExpired(path, days, now) {
			_ = os.Remove(path)
		}
	}
}
