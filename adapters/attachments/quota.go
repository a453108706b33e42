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
)

const (
	quotaBytes = 10 << 30
	retention  = 7 * 24 * time.Hour
)

// quota counts the bytes of all servers that share the folder. It follows its
// own writes exactly, and other servers' by looking at the disk now and then.
type quota struct {
	stored, uploads string
	limit           int64

	mu       sync.Mutex
	used     int64
	measured time.Time
	cost     time.Duration // of the last measurement
}

// refresh measures again, unless that would take over a twentieth of the time.
func (q *quota) refresh() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Since(q.measured) > 20*q.cost {
		q.measure()
	}
}

func (q *quota) reserve(bytes int64) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.used+bytes > q.limit || time.Since(q.measured) > max(time.Second, 20*q.cost) {
		if q.evict(q.measure(), bytes); q.used+bytes > q.limit {
			return fmt.Errorf("%w: stored attachments may be 10 GiB, and none is 7 days old yet; delete some from %s", domain.ErrLimit, q.stored)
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

// measure returns the stored files that are old enough to evict. It follows no
// link, so a folder that points elsewhere never has anything deleted.
func (q *quota) measure() (expired []fs.FileInfo) {
	began := time.Now()
	q.used = 0
	for _, folder := range []string{q.uploads, q.stored} {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil //nolint:nilerr // a file that has just gone counts for nothing
			}
			if info, err := entry.Info(); err == nil {
				q.used += info.Size()
				if filepath.Dir(path) == q.stored && began.Sub(info.ModTime()) > retention {
					expired = append(expired, info)
				}
			}
			return nil
		})
	}
	q.measured, q.cost = time.Now(), time.Since(began)
	return expired
}

// evict removes expired files, oldest first, until there is room for bytes.
func (q *quota) evict(expired []fs.FileInfo, bytes int64) {
	slices.SortFunc(expired, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range expired {
		if q.used+bytes > q.limit && os.Remove(filepath.Join(q.stored, file.Name())) == nil {
			q.used -= file.Size()
		}
	}
}
