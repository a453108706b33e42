//go:build unix

package worktree

import "golang.org/x/sys/unix"

func lstat(path string) stat {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return stat{}
	}
	found := stat{size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano(), inode: info.Ino, mode: uint32(info.Mode & 0o777), kind: other} //nolint:unconvert // it is narrower on macOS
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		found.kind = plain
	case unix.S_IFLNK:
		found.kind = link
	}
	return found
}
