package ffmpeg

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/internal/folderlock"
)

const jobFolderPrefix = "aiui-media-job-"

// makeJobFolder makes a private temporary folder, and locks it until remove is called.
func makeJobFolder() (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", jobFolderPrefix)
	if err != nil {
		return "", nil, err
	}
	lock, err := folderlock.Lock(dir)
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	return dir, func() {
		_ = lock.Close()
		removeJobFolder(dir)
	}, nil
}

// removeAbandonedJobs removes the folders that killed servers left in temp.
func removeAbandonedJobs(temp string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), jobFolderPrefix) {
			continue
		}
		// An empty folder may be one that a live server has just made, and is about to lock.
		dir := filepath.Join(temp, entry.Name())
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			folderlock.IfAbandoned(dir, removeJobFolder)
		}
	}
}

func removeJobFolder(dir string) {
	_ = os.RemoveAll(dir) // whatever fails here, the next start tries again
}
