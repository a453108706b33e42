package attachments

import "os"

// lockFolder holds the folder open, and Windows lets nobody rename an open folder.
func lockFolder(path string) (*os.File, error) { return os.Open(path) }

func removeIfUnlocked(path string) {
	if stale := path + "-stale"; os.Rename(path, stale) == nil {
		_ = os.RemoveAll(stale) // the next server tries again
	}
}
