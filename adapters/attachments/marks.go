package attachments

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An empty file with one of these suffixes, among a server's uploads, says something about the stored file
// of that name. The marks are files so that other processes see them, and so that they outlast a crash.
const (
	// heldSuffix marks a file that the model may still need.
	heldSuffix = ".held"
	// clearedSuffix takes the place of heldSuffix when someone asks to remove the file.
	clearedSuffix = ".cleared"
	// provisionalSuffix marks a file that is in no prompt yet.
	provisionalSuffix = ".provisional"
	// temporarySuffix marks a file of a store that keeps none.
	temporarySuffix = ".temporary"
)

// goesWithItsServer returns the name of the stored file that a mark dooms once its server has ended, if it does.
func goesWithItsServer(mark string) (stored string, doomed bool) {
	suffix := filepath.Ext(mark)
	stored = strings.TrimSuffix(mark, suffix)
	return stored, slices.Contains([]string{clearedSuffix, provisionalSuffix, temporarySuffix}, suffix) && isFileName(stored)
}

// mark returns the mark's own path.
func (s *Store) mark(stored, suffix string) (string, error) {
	mark, err := s.createPartial(filepath.Base(stored) + suffix)
	if err != nil {
		return "", err
	}
	return mark.Name(), mark.Close()
}

// MarkProvisional implements [ports.AttachmentStore].
func (s *Store) MarkProvisional(path string) (unmark func()) {
	mark, err := s.mark(path, provisionalSuffix)
	if err != nil {
		return func() {} // after a kill, the file then stays until it is evicted
	}
	return func() { _ = os.Remove(mark) }
}

// Remove implements [ports.AttachmentStore].
func (s *Store) Remove(paths []string) (err error) {
	s.clearLeftovers() // a killed server holds nothing
	servers, _ := os.ReadDir(s.uploadsDir())
	for _, path := range paths {
		name := filepath.Base(path)
		leaveTo := func(server fs.DirEntry) bool {
			mark := filepath.Join(s.uploadsDir(), server.Name(), name)
			_ = os.Rename(mark+heldSuffix, mark+clearedSuffix)
			_, err := os.Lstat(mark + clearedSuffix)
			return err == nil
		}
		if !isFileName(name) || slices.ContainsFunc(servers, leaveTo) {
			continue
		}
		if failure := os.Remove(filepath.Join(s.storedDir(), name)); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// RemoveAll is [Store.Remove] for every stored file, also those of prompts that no history has any longer.
func (s *Store) RemoveAll() error {
	files, err := os.ReadDir(s.storedDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var names []string
	for _, file := range files {
		if !file.IsDir() {
			names = append(names, file.Name())
		}
	}
	return errors.Join(err, s.Remove(names))
}
