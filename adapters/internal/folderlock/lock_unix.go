//go:build unix

package folderlock

import (
	"errors"
	"os"
	"syscall"
)

// Lock holds a lock until the file is closed or the process dies. Unlike
// a pid, it means the same in every container that shares the folder.
func Lock(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// Only another holder of the lock is an error. On a file system that has no
	// locks, the folder can still be used, and leftovers are never cleared.
	if err := tryLock(folder); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// IfAbandoned passes a folder to remove, unless a live server has locked it.
func IfAbandoned(path string, remove func(path string)) {
	folder, err := os.Open(path)
	if err != nil {
		return
	}
	defer folder.Close()
	if tryLock(folder) == nil {
		remove(path)
	}
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}
