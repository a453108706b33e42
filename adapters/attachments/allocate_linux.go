package attachments

import (
	"os"

	"golang.org/x/sys/unix"
)

// allocate sets disk blocks aside past the file's end, and reports whether it could.
func allocate(file *os.File, offset, length int64) bool {
	return unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, length) == nil
}
