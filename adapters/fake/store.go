package fake

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Store is a [ports.AttachmentStore] in memory. The zero value is ready to use.
type Store struct {
	mu          sync.Mutex
	files       map[string][]byte
	provisional map[string]bool
	// held has the files that are not released yet. It is true for those that Remove was asked for.
	held       map[string]bool
	created    int
	unfinished int
	failure    error
}

var _ ports.AttachmentStore = (*Store)(nil)

// Create implements [ports.AttachmentStore].
func (s *Store) Create() (ports.Upload, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return nil, s.failure
	}
	if s.files == nil {
		s.files, s.provisional, s.held = map[string][]byte{}, map[string]bool{}, map[string]bool{}
	}
	s.created++
	s.unfinished++
	return &upload{store: s, path: fmt.Sprintf("/attachments/%d", s.created), open: true}, nil
}

// Read implements [ports.AttachmentStore].
func (s *Store) Read(path string) (io.ReadSeekCloser, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, found := s.files[path]
	if !found {
		return nil, fs.ErrNotExist
	}
	return storedFile{bytes.NewReader(data)}, nil
}

type storedFile struct{ *bytes.Reader }

func (storedFile) Close() error { return nil }

// MarkProvisional implements [ports.AttachmentStore].
func (s *Store) MarkProvisional(path string) (unmark func()) {
	mark := func(provisional bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.provisional[path] = provisional
	}
	mark(true)
	return func() { mark(false) }
}

// Remove implements [ports.AttachmentStore].
func (s *Store) Remove(paths []string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range paths {
		if _, isHeld := s.held[path]; isHeld {
			s.held[path] = true
		} else {
			delete(s.files, path)
		}
	}
	return nil
}

// Crash removes the provisional files, and those that waited to be removed, as a restart after a SIGKILL does.
func (s *Store) Crash() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.files, func(path string, _ []byte) bool { return s.provisional[path] || s.held[path] })
	clear(s.held)
}

// Files returns the committed files by path.
func (s *Store) Files() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.files)
}

// Unfinished counts the uploads that are neither committed nor discarded.
func (s *Store) Unfinished() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unfinished
}

// Fail refuses new files and writes with err, as a full disk does, until it is called with nil.
func (s *Store) Fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = err
}

type upload struct {
	store *Store
	path  string
	data  []byte
	open  bool
}

func (u *upload) Write(data []byte) (int, error) {
	u.store.mu.Lock()
	defer u.store.mu.Unlock()
	if !u.open {
		return 0, fs.ErrClosed
	}
	if u.store.failure != nil {
		return 0, u.store.failure
	}
	u.data = append(u.data, data...)
	return len(data), nil
}

func (u *upload) ReadAt(into []byte, offset int64) (int, error) {
	return bytes.NewReader(u.data).ReadAt(into, offset)
}

func (u *upload) Commit(extension string) (string, error) {
	u.store.mu.Lock()
	defer u.store.mu.Unlock()
	if !u.open {
		return "", fs.ErrClosed
	}
	u.finish()
	u.path += extension
	u.store.files[u.path], u.store.held[u.path] = u.data, false
	return u.path, nil
}

func (u *upload) Release() {
	u.store.mu.Lock()
	defer u.store.mu.Unlock()
	if u.store.held[u.path] {
		delete(u.store.files, u.path)
	}
	delete(u.store.held, u.path)
}

func (u *upload) Discard() {
	u.store.mu.Lock()
	defer u.store.mu.Unlock()
	u.finish()
	delete(u.store.files, u.path)
	delete(u.store.held, u.path)
}

func (u *upload) finish() {
	if u.open {
		u.open = false
		u.store.unfinished--
	}
}
