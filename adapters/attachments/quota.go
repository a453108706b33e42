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
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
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

	mu sync.Mutex
	// stored counts the files that are whole, and unfinished those that are still being written.
	stored, unfinished int64
	// expired are the files that may be evicted, oldest first, as of the last measurement.
	expired      []storedFile
	expiredBytes int64
	measuredAt   time.Time
	measureTime  time.Duration // how long the last measurement took
}

type storedFile struct {
	name     string
	size     int64
	modified time.Time
}

// refresh measures the folder again, unless that was done too recently.
func (q *quota) refresh() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.measureAfter(0)
}

// reserve counts bytes that are about to be written. It refuses them unless they would fit in place
// of the expired files, which stay for now, since the upload may yet be refused.
func (q *quota) reserve(bytes int64) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.measureAfter(time.Second)
	if !q.fits(bytes) {
		q.measureAfter(0) // the user may just have deleted some
	}
	if !q.fits(bytes) {
		return fmt.Errorf("%w: stored attachments may be %s, and too few are %d days old yet; delete some from %s",
			domain.ErrLimit, units.Bytes(q.limit), retentionDays, q.storedDir)
	}
	q.unfinished += bytes
	return nil
}

// commit counts an upload as stored, and evicts files to make room for it.
func (q *quota) commit(bytes int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unfinished, q.stored = q.unfinished-bytes, q.stored+bytes
	for q.stored > q.limit && len(q.expired) > 0 {
		oldest := q.expired[0]
		// If another server has evicted the file, it has used the room too.
		if err := os.Remove(filepath.Join(q.storedDir, oldest.name)); err == nil {
			q.stored -= oldest.size
		}
		q.expired, q.expiredBytes = q.expired[1:], q.expiredBytes-oldest.size
	}
}

func (q *quota) release(bytes int64, committed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if committed {
		q.stored -= bytes
	} else {
		q.unfinished -= bytes
	}
}

// fits, and the method after it, need q.mu to be held.
func (q *quota) fits(bytes int64) bool { return q.stored-q.expiredBytes+q.unfinished+bytes <= q.limit }

// measureAfter reads the counts and the expired files from the disk, if the last measurement is at least age old, and not too recent for its cost.
func (q *quota) measureAfter(age time.Duration) {
	began := time.Now()
	if began.Sub(q.measuredAt) <= max(age, measureSpacing*q.measureTime) {
		return
	}
	q.stored, q.unfinished, q.expired, q.expiredBytes = 0, 0, nil, 0
	walk(q.uploadsDir, func(_ string, info fs.FileInfo) { q.unfinished += info.Size() })
	walk(q.storedDir, func(path string, info fs.FileInfo) {
		q.stored += info.Size()
		if began.Sub(info.ModTime()) > retention && filepath.Dir(path) == q.storedDir && isFileName(info.Name()) {
			q.expired = append(q.expired, storedFile{info.Name(), info.Size(), info.ModTime()})
			q.expiredBytes += info.Size()
		}
	})
	slices.SortFunc(q.expired, func(a, b storedFile) int { return a.modified.Compare(b.modified) })
	q.measuredAt, q.measureTime = time.Now(), time.Since(began)
}

// walk visits every regular file under a folder. The folder may be a symbolic link, but links inside it are not followed.
func walk(folder string, visit func(path string, info fs.FileInfo)) {
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // a file that has just gone counts for nothing
		}
		if info, err := entry.Info(); err == nil {
			visit(path, info)
		}
		return nil
	})
}
