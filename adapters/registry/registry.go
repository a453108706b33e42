// Package registry keeps servers' entries as files, where other tools read them too.
package registry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// CacheDir returns $AIUI_CACHE, else $XDG_CACHE_HOME/aiui, else ~/.cache/aiui, on every platform.
func CacheDir() (string, error) {
	if dir := os.Getenv("AIUI_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		return filepath.Abs(filepath.Join(dir, "aiui"))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder: %w; set AIUI_CACHE", err)
	}
	return filepath.Join(home, ".cache", "aiui"), nil
}

// New returns the registry under cacheDir, with one file for each server: mcp/<pid>.json.
func New(cacheDir string) ports.Registry { return folder(filepath.Join(cacheDir, "mcp")) }

type folder string

func (f folder) path(pid int) string { return filepath.Join(string(f), strconv.Itoa(pid)+".json") }

func (f folder) Add(info domain.ServerInfo) error {
	entry, err := json.Marshal(info)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	temporary := f.path(info.PID) + ".tmp"
	if err = os.WriteFile(temporary, entry, 0o600); err == nil {
		err = os.Rename(temporary, f.path(info.PID))
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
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
		path := filepath.Join(string(f), file.Name())
		var info domain.ServerInfo
		data, err := os.ReadFile(path)
		if err == nil && domain.DecodeJSON(data, &info) == nil && path == f.path(info.PID) && info.Port > 0 && info.Port < 1<<16 {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b domain.ServerInfo) int { return cmp.Compare(a.PID, b.PID) })
	return entries, nil
}
