package attachments

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxOpenFiles keeps thousands of unfinished uploads from using up the
// process's descriptors. Further ones are opened for each write.
const maxOpenFiles = 256

// upload implements [ports.Upload] as a file that Commit renames into attachments/.
type upload struct {
	store     *Store
	path      string   // "" once discarded
	file      *os.File // nil if not kept open
	size      int64
	committed bool
	// held is the path of the mark that keeps the committed file, until it is released.
	held string
}

func newUpload(store *Store, file *os.File) *upload {
	u := &upload{store: store, path: file.Name(), file: file}
	if store.openFiles.Add(1) > maxOpenFiles {
		_ = u.closeFile() // nothing is written yet
	}
	return u
}

func (u *upload) Write(data []byte) (int, error) {
	if err := u.store.quota.reserve(int64(len(data))); err != nil {
		return 0, err
	}
	offset := u.size
	u.size += int64(len(data))
	return u.withFile(func(file *os.File) (int, error) { return file.WriteAt(data, offset) })
}

func (u *upload) ReadAt(into []byte, offset int64) (int, error) {
	return u.withFile(func(file *os.File) (int, error) { return file.ReadAt(into, offset) })
}

func (u *upload) Commit(extension string) (string, error) {
	if u.committed || u.path == "" {
		return "", fs.ErrClosed
	}
	if err := u.closeFile(); err != nil {
		return "", err
	}
	if err := u.store.makeFolders(u.store.storedDir()); err != nil {
		return "", err
	}
	path := filepath.Join(u.store.storedDir(), filepath.Base(u.path)+extension)
	var err error
	u.held, err = u.store.mark(path, heldSuffix)
	if err == nil && u.store.Temporary {
		_, err = u.store.mark(path, temporarySuffix)
	}
	if err == nil {
		err = move(u.path, path)
	}
	if err != nil {
		return "", err
	}
	u.path, u.committed = path, true
	u.store.quota.commit(u.size)
	return path, nil
}

func (u *upload) Release() {
	if u.held == "" {
		return
	}
	// Renaming and removing are atomic, so either this removal or [Store.Remove]'s renaming finds the mark.
	cleared := strings.TrimSuffix(u.held, heldSuffix) + clearedSuffix
	if os.Remove(u.held) != nil && os.Remove(cleared) == nil {
		_ = os.Remove(u.path) // a file that stays is evicted later
	}
	u.held = ""
}

func (u *upload) Discard() {
	if u.path == "" {
		return
	}
	_ = u.closeFile()
	u.Release()
	_ = os.Remove(u.path) // a file that stays is removed later, with the server's folder or by eviction
	u.store.quota.release(u.size, u.committed)
	u.path = ""
}

// withFile calls use with the open file. If the upload keeps none open, it opens one for the
// call.
func (u *upload) withFile(use func(*os.File) (int, error)) (int, error) {
	if u.committed || u.path == "" {
		return 0, fs.ErrClosed
	}
	if u.file != nil {
		return use(u.file)
	}
	file, err := os.OpenFile(u.path, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	n, err := use(file)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return n, err
}

func (u *upload) closeFile() error {
	if u.file == nil {
		return nil
	}
	file := u.file
	u.file = nil
	u.store.openFiles.Add(-1)
	return file.Close()
}

// move renames a file, or copies it if a symbolic link has put its new folder on another disk.
func move(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err := errors.Join(err, copied.Close()); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	_ = os.Remove(from) // or else it goes with the server's folder
	return nil
}
