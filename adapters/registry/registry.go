// Package registry keeps servers' entries as files, where other tools read them too.
package registry

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// CacheDir returns the folder in which the commands look for the registry.
func CacheDir() (string, error) { return cachedir.Path() }

// New returns the registry under cacheDir, with one file for each server: mcp/<pid>.json.
func New(cacheDir string) ports.Registry { return folder(filepath.Join(cacheDir, "mcp")) }

// folder implements [ports.Registry] on the folder with this path.
type folder string

func (f folder) path(pid int) string { return filepath.Join(string(f), strconv.Itoa(pid)+".json") }

func (f folder) Add(info domain.ServerInfo) error {
	entry, err := json.Marshal(info, jsontext.AllowInvalidUTF8(true)) // a folder's name need not be UTF-8
	if err != nil {
		return err
	}
	return atomicfile.ReplaceUnsynced(f.path(info.PID), entry, 0o600)
}

func (f folder) Remove(pid int) error {
	if err := os.Remove(f.path(pid)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) List() ([]domain.ServerInfo, error) {
	files, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []domain.ServerInfo
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		if info, ok := f.read(filepath.Join(string(f), file.Name())); ok {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b domain.ServerInfo) int { return cmp.Compare(a.PID, b.PID) })
	return entries, nil
}

// read returns the entry in a file. It reports false if the file is damaged, is
// not named after the entry's pid, or has no usable port.
func (f folder) read(path string) (info domain.ServerInfo, ok bool) {
	data, err := os.ReadFile(path)
	if err != nil {
		return info, false
	}
	if err := domain.DecodeJSON(data, &info); err != nil {
		return info, false
	}
	return info, path == f.path(info.PID) && info.Port > 0 && info.Port <= math.MaxUint16
}
