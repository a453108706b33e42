// Package attachments stores files under a project's .aiui-cache folder, which several servers may share.
//
// A file grows in uploads/<server>/ and is renamed into attachments/ when it is
// whole. Each server locks its own uploads folder, so one that nobody has
// locked belongs to a server that was killed.
package attachments

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/internal/folderlock"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Store is a [ports.AttachmentStore] on disk. It creates nothing before the first upload.
type Store struct {
	// Temporary has every file removed when the store is closed or, after a crash, next opened. Set it before the first upload.
	Temporary bool

	root      string
	quota     *quota
	openFiles atomic.Int32

	mu        sync.Mutex
	ownFolder *os.File // this server's folder in uploads/, held open and locked; nil before the first upload
	closed    bool
	// hadProject is set once the project's folder has existed. If it goes after that, it was removed or renamed.
	hadProject bool
}

var _ ports.AttachmentStore = (*Store)(nil)

// Open returns the store of the project in dir, an absolute path, and clears what killed servers left there.
func Open(dir string) *Store {
	s := &Store{root: filepath.Join(dir, ".aiui-cache")}
	s.quota = &quota{storedDir: s.storedDir(), uploadsDir: s.uploadsDir(), limit: quotaBytes}
	_, err := os.Stat(dir)
	s.hadProject = err == nil
	s.clearLeftovers()
	return s
}

// Create implements [ports.AttachmentStore].
func (s *Store) Create() (ports.Upload, error) {
	s.quota.refresh()
	name := newFileName()
	file, err := s.createPartial(name)
	if errors.Is(err, fs.ErrNotExist) { // the folder was deleted, by git clean perhaps
		file, err = s.createPartial(name)
	}
	if err != nil {
		return nil, err
	}
	return newUpload(s, file), nil
}

// Close removes this server's unfinished uploads, and the files that are marked to go with it.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.removeOwnFolder()
}

func (s *Store) storedDir() string  { return filepath.Join(s.root, "attachments") }
func (s *Store) uploadsDir() string { return filepath.Join(s.root, "uploads") }

// createPartial creates an empty file in this server's own folder. After an error that is
// [fs.ErrNotExist], the next call makes a new folder.
func (s *Store) createPartial(name string) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fs.ErrClosed
	}
	if s.ownFolder == nil {
		if err := s.createOwnFolder(); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(filepath.Join(s.ownFolder.Name(), name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		_ = s.removeOwnFolder()
	}
	return file, err
}

// createOwnFolder makes and locks this server's folder in uploads/, and has git ignore the
// whole cache. s.mu must be held.
func (s *Store) createOwnFolder() error {
	s.clearLeftovers()
	if !s.hadProject {
		if err := os.MkdirAll(filepath.Dir(s.root), 0o700); err != nil {
			return err
		}
		s.hadProject = true
	}
	own := filepath.Join(s.uploadsDir(), newFolderName())
	if err := s.makeFolders(s.uploadsDir(), own); err != nil {
		return err
	}
	// If another server clears the folder before it is locked, Create's second try makes a new one.
	locked, err := folderlock.Lock(own)
	if err != nil {
		return errors.Join(err, fs.ErrNotExist)
	}
	s.ownFolder = locked

	// Leave alone a .gitignore that has content, or that is a link to somewhere else. A link's own size is 0 only on Windows.
	ignore := filepath.Join(s.root, ".gitignore")
	if info, err := os.Lstat(ignore); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return nil
	}
	if err := os.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
		return errors.Join(err, s.removeOwnFolder())
	}
	return nil
}

// makeFolders makes the cache, and then each of the folders in turn, but never the project's folder.
func (s *Store) makeFolders(folders ...string) error {
	for _, folder := range append([]string{s.root}, folders...) {
		err := os.Mkdir(folder, 0o700)
		if folder == s.root && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the project's folder %s was removed or renamed; start the server again in its new place", filepath.Dir(s.root))
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// removeOwnFolder unlocks and deletes this server's folder, with any unfinished uploads. s.mu
// must be held.
func (s *Store) removeOwnFolder() error {
	if s.ownFolder == nil {
		return nil
	}
	own := s.ownFolder
	s.ownFolder = nil
	err := own.Close()
	s.removeUploads(own.Name())
	return errors.Join(err, os.RemoveAll(own.Name()))
}

// clearLeftovers deletes the unfinished uploads, and the marked files, of servers that were killed.
func (s *Store) clearLeftovers() {
	folders, _ := os.ReadDir(s.uploadsDir()) // a missing folder has nothing to clear
	for _, folder := range folders {
		if folder.IsDir() && isFolderName(folder.Name()) {
			folderlock.IfAbandoned(filepath.Join(s.uploadsDir(), folder.Name()), s.removeUploads)
		}
	}
}

// removeUploads deletes an ended server's folder, unless it has something else in it than uploads.
func (s *Store) removeUploads(folder string) {
	files, _ := os.ReadDir(folder) // whatever fails here, the next server tries again
	for _, file := range files {
		if !isFileName(file.Name()) {
			continue
		}
		if stored, doomed := goesWithItsServer(file.Name()); doomed {
			_ = os.Remove(filepath.Join(s.storedDir(), stored))
		}
		_ = os.Remove(filepath.Join(folder, file.Name()))
	}
	_ = os.Remove(folder)
}

// Read implements [ports.AttachmentStore]. It refuses a link or a device that has taken a stored file's place.
func (*Store) Read(path string) (io.ReadSeekCloser, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}
