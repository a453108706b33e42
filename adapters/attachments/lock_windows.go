package attachments

import "os"

// lockFolder holds the folder open, and Windows lets nobody rename an open folder.
func lockFolder(path string) (*os.File, error) { return os.Open(path) }

// removeIfUnlocked deletes a folder unless a live server holds it open.
func removeIfUnlocked(path string) {
	stale := path + "-stale"
	if err := os.Rename(path, stale); err == nil {
		_ = os.RemoveAll(stale) // the next server tries again
	}
}
