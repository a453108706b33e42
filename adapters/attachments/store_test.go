package attachments_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/attachments"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const day = 24 * time.Hour

func open(t *testing.T, dir string) *attachments.Store {
	store := attachments.Open(dir)
	t.Cleanup(func() { check.OK(t, store.Close()) })
	return store
}

func begin(store *attachments.Store, text string) (ports.Upload, error) {
	upload := check.Must(store.Create())
	_, err := io.WriteString(upload, text)
	return upload, err
}

// plant makes a sparse file, which takes no room.
func plant(t *testing.T, path string, size int64, age time.Duration) string {
	check.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check.OK(t, os.WriteFile(path, nil, 0o600))
	check.OK(t, os.Truncate(path, size))
	check.OK(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	return path
}

func exist(paths ...string) (found []bool) {
	for _, path := range paths {
		_, err := os.Stat(path)
		found = append(found, err == nil)
	}
	return found
}

func TestFilesArePrivateAndIgnoredByGit(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	check.Same(t, len(check.Must(os.ReadDir(dir))), 0)
	for range 2 {
		path := check.Must(check.Must(begin(store, "x")).Commit(".txt"))
		check.Same(t, string(check.Must(os.ReadFile(filepath.Join(dir, ".aiui-cache", ".gitignore")))), "*\n")
		if runtime.GOOS == "windows" {
			return
		}
		check.Same(t, check.Must(os.Stat(path)).Mode(), 0o600)
		check.Same(t, check.Must(os.Stat(filepath.Dir(path))).Mode(), os.ModeDir|0o700)
		check.OK(t, os.RemoveAll(filepath.Join(dir, ".aiui-cache"))) // as git clean does
	}
}

func TestOnlyADeadServersUploadsAreCleared(t *testing.T) {
	dir := t.TempDir()
	live := check.Must(begin(open(t, dir), "live"))
	leftover := plant(t, filepath.Join(dir, ".aiui-cache", "uploads", "server-killedkill", "20010909-014640-abcdefghij"), 1, 0)
	open(t, dir)
	check.Same(t, exist(leftover), []bool{false})
	check.Same(t, string(check.Must(os.ReadFile(check.Must(live.Commit(""))))), "live")
}

func TestLimitQuotaEvictsOnlyOldFilesAndOnlyAsNeeded(t *testing.T) {
	dir := t.TempDir()
	stored := filepath.Join(dir, ".aiui-cache", "attachments")
	files := []string{plant(t, stored+"/20010909-014640-oldestfile.png", 2, 9*day), plant(t, stored+"/20010909-014640-abcdefghij-at-1.50s.jpg", 2, 8*day), plant(t, stored+"/20010909-014640-recentfile", 10<<30-5, 6*day)}
	upload := check.Must(begin(open(t, dir), "1"))
	check.Same(t, exist(files...), []bool{true, true, true})
	check.Must(io.WriteString(upload, "2"))

	refused := check.Must(begin(open(t, dir), "345"))
	_, err := io.WriteString(refused, "6") // another server counts the first upload too
	check.Mentions(t, err, "10 GiB")
	check.Same(t, exist(files...), []bool{true, true, true})
	check.Must(upload.Commit(""))
	check.Same(t, exist(files...), []bool{false, true, true})
	refused.Discard()
	upload.Discard()
}

func TestManyUploadsAtOnce(t *testing.T) {
	store := open(t, t.TempDir())
	var uploads []ports.Upload
	for range 300 {
		uploads = append(uploads, check.Must(begin(store, "one ")))
	}
	for _, upload := range uploads {
		check.Must(io.WriteString(upload, "two"))
		check.Same(t, string(check.Must(os.ReadFile(check.Must(upload.Commit(""))))), "one two")
	}
}

// The test's clock stands still, so a second walk of the folder would be one too many. It would find a file that leaves no room.
func TestFullStoreIsNotWalkedForEachWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		stored := filepath.Join(dir, ".aiui-cache", "attachments")
		plant(t, stored+"/recent", 10<<30-3, 0)
		for _, name := range []string{"a", "b", "c"} {
			plant(t, stored+"/20010909-014640-abcdefghi"+name, 1, 8*day)
		}
		upload := check.Must(begin(open(t, dir), "1"))
		defer upload.Discard()
		plant(t, stored+"/another server's", 100, 0)
		check.Must(io.WriteString(upload, "2"))
		time.Sleep(2 * time.Second)
		_, err := io.WriteString(upload, "3")
		check.Mentions(t, err, "10 GiB")
	})
}

func TestFilesBehindALinkCountAndOnlyOursAreDeleted(t *testing.T) {
	for link, inside := range map[string]string{".aiui-cache": "attachments", ".aiui-cache/attachments": ""} {
		dir, other := t.TempDir(), t.TempDir()
		check.OK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, link)), 0o700))
		if err := os.Symlink(other, filepath.Join(dir, link)); err != nil {
			t.Skipf("this test needs symbolic links: %v", err)
		}
		files := []string{
			plant(t, filepath.Join(other, inside, "20010909-014640-abcdefghij.png"), 2, 8*day),
			plant(t, filepath.Join(other, inside, "20010909-014640-abcdefghij copy.png"), 2, 9*day),
			plant(t, filepath.Join(other, inside, "film.mov"), 10<<30-4, 9*day),
			plant(t, filepath.Join(other, "uploads", "server-production", "keys"), 0, 9*day),
		}
		store := open(t, dir)
		check.Must(check.Must(begin(store, "12")).Commit(".txt"))
		refused, err := begin(store, "3")
		refused.Discard()
		check.Mentions(t, err, "10 GiB")
		check.Same(t, exist(files...), []bool{false, true, true, true})
	}
}

func TestProjectFolderIsNotBroughtBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a folder with open files be renamed")
	}
	dir := filepath.Join(t.TempDir(), "project")
	store := open(t, dir)
	unfinished := check.Must(begin(store, "x"))
	defer unfinished.Discard()
	check.OK(t, os.Rename(dir, dir+" renamed"))
	_, err := unfinished.Commit(".txt")
	check.Mentions(t, err, "removed or renamed")
	_, err = store.Create()
	check.Mentions(t, err, "removed or renamed")
	check.Same(t, exist(dir), []bool{false})
}

func TestOnlyADeadServersProvisionalFilesAreCleared(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	live := check.Must(check.Must(begin(store, "live")).Commit(".webm"))
	unmark := store.MarkProvisional(live)
	cache := filepath.Join(dir, ".aiui-cache")
	files := []string{live, plant(t, cache+"/attachments/20010909-014640-deliveredx.webm", 1, 0), plant(t, cache+"/attachments/20010909-014640-dictationx.webm", 1, 0)}
	plant(t, cache+"/uploads/server-killedkill/20010909-014640-dictationx.webm.provisional", 0, 0)
	open(t, dir)
	check.Same(t, exist(files...), []bool{true, true, false})
	unmark()
	check.Same(t, len(check.Must(filepath.Glob(cache+"/uploads/*/*.provisional"))), 0)
}
