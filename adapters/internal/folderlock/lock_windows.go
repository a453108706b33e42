package folderlock

import (
	"os"
	"strings"
)

// Lock holds the folder open, and Windows lets nobody rename an open folder.
func Lock(path string) (*os.File, error) { return os.Open(path) }

// IfAbandoned passes a folder to remove, with "-stale" added to its name, unless a live server holds it open.
func IfAbandoned(path string, remove func(path string)) {
	stale := strings.TrimSuffix(path, "-stale") + "-stale"
	if err := os.Rename(path, stale); err == nil {
		remove(stale)
	}
}
