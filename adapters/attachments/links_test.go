package attachments_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// link makes a symbolic link in a project's cache, as a repository that the user has cloned could.
func link(t *testing.T, target, dir, name string) string {
	path := filepath.Join(dir, ".aiui-cache", name)
	check.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
	if err := os.Symlink(target, path); err != nil {
		t.Skipf("this test needs symbolic links: %v", err)
	}
	return path
}

func TestReadRefusesALink(t *testing.T) {
	dir := t.TempDir()
	_, err := open(t, dir).Read(link(t, plant(t, filepath.Join(dir, "secret"), 1, 0), dir, "attachments/20010909-014640-abcdefghij.png"))
	check.Same(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestGitignoreIsNotWrittenThroughALink(t *testing.T) {
	dir := t.TempDir()
	empty := plant(t, filepath.Join(dir, "empty"), 0, 0)
	link(t, empty, dir, ".gitignore")
	check.Must(begin(open(t, dir), "x")).Discard()
	check.Same(t, string(check.Must(os.ReadFile(empty))), "")
}

func TestLeftoversAreNotClearedThroughALink(t *testing.T) {
	dir := t.TempDir()
	kept := plant(t, filepath.Join(dir, "other", "20010909-014640-abcdefghij"), 1, 0)
	link(t, filepath.Dir(kept), dir, "uploads/server-killedkill")
	open(t, dir)
	check.Same(t, exist(kept), []bool{true})
}

func TestLinkAmongTheFilesTakesNoneOfTheQuota(t *testing.T) {
	dir := t.TempDir()
	plant(t, filepath.Join(dir, ".aiui-cache", "attachments", "recent"), 10<<30-1, 0)
	link(t, plant(t, filepath.Join(dir, "film.mov"), 100, 0), dir, "attachments/film.mov")
	check.Must(begin(open(t, dir), "1")).Discard()
}
