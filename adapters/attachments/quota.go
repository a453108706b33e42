package attachments

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

const (
	quotaBytes = 10 << 30
	// A stored file may be evicted once it is this old, and only to make room.
	retentionDays = 7
	retention     = retentionDays * 24 * time.Hour
	// Measuring walks the whole folder, so the next routine measurement waits this
	// many times as long as the last one took.
	measureSpacing = 20
)

// quota counts the bytes of all servers that share the folder. It follows its
// own writes exactly, and other servers' by looking at the disk now and then.
type quota struct {
	storedDir, uploadsDir string
	limit                 int64

	mu          sync.Mutex
	used        int64
	measuredAt  time.Time
	measureTime time.Duration // how long the last measurement took
}

// refresh measures the folder again, unless that was done too recently.
func (q *quota) refresh() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Since(q.measuredAt) > measureSpacing*q.measureTime {
		q.measure()
	}
}

// reserve counts bytes that are about to be written. If they do not fit, it evicts expired
// files, and refuses the bytes if that is not enough.
func (q *quota) reserve(bytes int64) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	stale := time.Since(q.measuredAt) > max(time.Second, measureSpacing*q.measureTime)
	if stale || q.used+bytes > q.limit {
		expired := q.measure()
		q.evict(expired, bytes)
		if q.used+bytes > q.limit {
			return fmt.Errorf("%w: stored attachments may be %s, and none is %d days old yet; delete some from %s",
				domain.ErrLimit, units.Bytes(q.limit), retentionDays, q.storedDir)
		}
	}
	q.used += bytes
	return nil
}

func (q *quota) release(bytes int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used -= bytes
}

// measure sets q.used from the disk, and returns the stored files that are old enough to
// evict. It follows no symbolic link, so nothing outside the folder is ever deleted. q.mu must
// be held.
func (q *quota) measure() (expired []fs.FileInfo) {
	began := time.Now()
	q.used = 0
	for _, folder := range []string{q.uploadsDir, q.storedDir} {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil //nolint:nilerr // a file that has just gone counts for nothing
			}
			if info, err := entry.Info(); err == nil {
				q.used += info.Size()
				if filepath.Dir(path) == q.storedDir && began.Sub(info.ModTime()) > retention {
					expired = append(expired, info)
				}
			}
			return nil
		})
	}
	q.measuredAt, q.measureTime = time.Now(), time.Since(began)
	return expired
}

// evict removes expired files, oldest first, until there is room for bytes.
func (q *quota) evict(expired []fs.FileInfo, bytes int64) {
	slices.SortFunc(expired, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range expired {
		if q.used+bytes <= q.limit {
			return
		}
		if err := os.Remove(filepath.Join(q.storedDir, file.Name())); err == nil {
			q.used -= file.Size()
		}
	}
}
