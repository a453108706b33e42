//go:build unix

package attachments

import (
	"errors"
	"os"
	"syscall"
)

// lockFolder holds a lock until the file is closed or the process dies. Unlike
// a pid, it means the same in every container that shares the folder.
func lockFolder(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// Only another holder of the lock is an error. On a file system that has no
	// locks, uploads still work, and leftovers are never cleared.
	if err := tryLock(folder); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// removeIfUnlocked deletes a folder unless a live server has locked it.
func removeIfUnlocked(path string) {
	folder, err := os.Open(path)
	if err != nil {
		return
	}
	defer folder.Close()
	if tryLock(folder) == nil {
		removeUploads(path)
	}
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}
