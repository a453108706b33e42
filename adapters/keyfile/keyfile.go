// Package keyfile keeps the user's two keys, as files under <cache>/keys that only the user can read.
package keyfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
)

// Name is a key's file name.
type Name string

// The keys.
const (
	Send    Name = "send"
	Approve Name = "approve"
)

func (n Name) path() (string, error) {
	cache, err := cachedir.Path()
	return filepath.Join(cache, "keys", string(n)), err
}

// Read returns a key. If none has been made, the error is [fs.ErrNotExist].
func Read(name Name) (string, error) {
	path, err := name.path()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	// On Windows the profile folder's access list does this job.
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users have access to the key %s; delete it, and the next start makes a new one", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	key := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if !bearer.IsKey(key) {
		return "", fmt.Errorf("%s does not hold a key; delete it, and the next start makes a new one", path)
	}
	return key, nil
}

// Ensure returns a key, and makes it first if there is none.
func Ensure(name Name) (string, error) {
	key, err := Read(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := create(name); err != nil {
		return "", fmt.Errorf("making the %s key: %w", name, err)
	}
	return Read(name)
}

// create links a whole file into place, so that servers which start together end up with the same key.
func create(name Name) error {
	path, err := name.path()
	if err != nil {
		return err
	}
	staged, err := atomicfile.Stage(path, fmt.Appendln(nil, rand.Text()), 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(staged)
	if err := os.Link(staged, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
