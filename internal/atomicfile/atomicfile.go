// Package atomicfile writes files so that a reader never sees half of one.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace writes a file in one step, and makes its folder if need be. It writes through
// a symbolic link, and keeps an existing file's permissions.
func Replace(path string, data []byte, mode os.FileMode) error {
	return replace([]File{{path, data}}, mode, true)
}

// File is a file's path, and its new content.
type File struct {
	Path string
	Data []byte
}

// ReplaceAll is like [Replace] for each file, but changes none until all have been written, so a full disk leaves all as they were.
func ReplaceAll(files []File, mode os.FileMode) error { return replace(files, mode, true) }

// ReplaceUnsynced is like [Replace], but does not wait for the disk. It is for a file that is of no use after a power cut.
func ReplaceUnsynced(path string, data []byte, mode os.FileMode) error {
	return replace([]File{{path, data}}, mode, false)
}

// Stage writes a temporary file beside path, and returns its name. The caller moves or removes it.
func Stage(path string, data []byte, mode os.FileMode) (string, error) {
	return stage(path, data, mode, true)
}

func replace(files []File, newMode os.FileMode, sync bool) (err error) {
	var moves [][2]string // from a staged file to its place
	defer func() {
		for _, move := range moves {
			err = errors.Join(err, os.Remove(move[0]))
		}
	}()
	for _, file := range files {
		path, mode := file.Path, newMode
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if info, err := os.Stat(path); err == nil {
			mode = info.Mode().Perm()
		}
		staged, err := stage(path, file.Data, mode, sync)
		if err != nil {
			return err
		}
		moves = append(moves, [2]string{staged, path})
	}
	for ; len(moves) > 0; moves = moves[1:] {
		if err := os.Rename(moves[0][0], moves[0][1]); err != nil {
			return err
		}
	}
	return nil
}

func stage(path string, data []byte, mode os.FileMode, sync bool) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err == nil && sync {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Chmod(mode), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
