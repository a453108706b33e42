package worktree

import (
	"io/fs"
	"os"
	"syscall"
)

func lstat(path string) stat {
	info, err := os.Lstat(path)
	if err != nil {
		return stat{}
	}
	modified, created := info.ModTime().UnixNano(), info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()
	found := stat{size: info.Size(), modified: modified, changed: max(modified, created), mode: uint32(info.Mode().Perm()), kind: other}
	switch {
	case info.Mode().IsRegular():
		found.kind = plain
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction is irregular
		found.kind = link
	}
	return found
}
