package attachments_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func stat(path string) *syscall.Stat_t { return check.Must(os.Stat(path)).Sys().(*syscall.Stat_t) }

func TestUnfinishedUploadsTakeLittleMoreThanTheirSizeAndItCounts(t *testing.T) {
	const size = 300 << 10
	dir := t.TempDir()
	plant(t, dir+"/.aiui-cache/attachments/recent", 10<<30-100*size, 0)
	store := open(t, dir)
	for range 40 {
		defer check.Must(begin(store, strings.Repeat("x", size))).Discard()
	}
	paths := check.Must(filepath.Glob(dir + "/.aiui-cache/uploads/*/*"))
	check.Same(t, len(paths), 40)
	for _, path := range paths {
		check.Same(t, stat(path).Blocks*512 < size+64<<10, true)
	}
	last := check.Must(store.Create())
	defer last.Discard()
	_, err := io.WriteString(last, strings.Repeat("x", 61*size))
	check.Mentions(t, err, "10 GiB")
}

func TestAttachmentsMayBeALinkToAnotherDisk(t *testing.T) {
	dir := t.TempDir()
	other, err := os.MkdirTemp("/dev/shm", "attachments")
	t.Cleanup(func() { _ = os.RemoveAll(other) })
	if err != nil || stat(other).Dev == stat(dir).Dev {
		t.Skip("this test needs /dev/shm, as a second file system")
	}
	check.OK(t, os.Mkdir(dir+"/.aiui-cache", 0o700))
	check.OK(t, os.Symlink(other, dir+"/.aiui-cache/attachments"))
	upload := check.Must(begin(open(t, dir), "content"))
	path := check.Must(upload.Commit(".txt"))
	upload.Release()
	check.Same(t, string(check.Must(os.ReadFile(path))), "content")
	check.Same(t, len(check.Must(filepath.Glob(dir+"/.aiui-cache/uploads/*/*"))), 0)
}
