package attachments

import (
	"os"
	"strings"
)

// lockFolder holds the folder open, and Windows lets nobody rename an open folder.
func lockFolder(path string) (*os.File, error) { return os.Open(path) }

// removeIfUnlocked deletes a folder unless a live server holds it open.
func removeIfUnlocked(path string) {
	stale := strings.TrimSuffix(path, "-stale") + "-stale"
	if err := os.Rename(path, stale); err == nil {
		removeUploads(stale)
	}
}
