// Package cachedir finds the folder in which all servers and commands of a user keep their files.
package cachedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Path returns $AIUI_CACHE, else $XDG_CACHE_HOME/aiui, else ~/.cache/aiui, on every platform.
func Path() (string, error) {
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
