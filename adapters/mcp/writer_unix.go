//go:build unix

package mcp

import (
	"io"
	"os"
	"syscall"
	"time"
)

func nonBlockingWrite(out io.Writer) func([]byte) int {
	file, ok := out.(*os.File)
	// Only a file in non-blocking mode takes deadlines.
	if !ok || file.SetWriteDeadline(time.Time{}) != nil {
		return writeNothing
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return writeNothing
	}
	return func(line []byte) (written int) {
		// The blocking write that follows meets any error again, and reports it.
		_ = raw.Write(func(fd uintptr) bool {
			written, _ = syscall.Write(int(fd), line)
			return true
		})
		return max(written, 0)
	}
}
