package destination

import (
	"os"
	"path/filepath"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
)

// Nearest returns the items whose folder is the deepest one that contains dir.
func Nearest[T any](items []T, dir string, folderOf func(T) string) []T {
	var nearest []T
	depth := 0
	for _, item := range items {
		folder := realpath.Resolve(folderOf(item))
		if !Contains(folder, dir) || len(folder) < depth {
			continue
		}
		if len(folder) > depth {
			nearest = nil
			depth = len(folder)
		}
		nearest = append(nearest, item)
	}
	return nearest
}

// Contains reports whether dir is folder or lies under it.
func Contains(folder, dir string) bool {
	relative, err := filepath.Rel(realpath.Resolve(folder), realpath.Resolve(dir))
	return err == nil && filepath.IsAbs(folder) && filepath.IsLocal(relative)
}

// Covers reports whether a session that runs in folder works on dir: folder is dir, or a
// parent in the same git worktree. A repository or worktree nested in folder is other work.
func Covers(folder, dir string) bool {
	if !Contains(folder, dir) {
		return false
	}
	worktree := worktreeOf(dir)
	return worktree == "" || Contains(worktree, folder)
}

// worktreeOf returns the top of the git worktree that holds dir, or "" if there is none.
func worktreeOf(dir string) string {
	dir = realpath.Resolve(dir)
	for {
		_, err := os.Lstat(filepath.Join(dir, ".git")) // a file in a linked worktree, and else a folder
		if err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}
