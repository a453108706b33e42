//go:build unix

package mcp

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// newTryWriter returns a function that writes as much of data as out takes
// without blocking, and returns the rest. An ordinary write of that rest meets any error again.
func newTryWriter(out io.Writer) func(data []byte) (rest []byte) {
	file, ok := out.(syscall.Conn)
	if !ok {
		return writeNothing
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return writeNothing
	}
	return func(data []byte) []byte {
		_ = raw.Write(func(fd uintptr) (done bool) {
			// Any process that shares the descriptor can make it blocking, so the mode is read each time.
			flags, err := unix.FcntlInt(fd, unix.F_GETFL, 0)
			if err != nil || flags&unix.O_NONBLOCK == 0 {
				return true
			}
			if n, err := unix.Write(int(fd), data); err == nil {
				data = data[n:]
			}
			return true
		})
		return data
	}
}

func writeNothing(data []byte) (rest []byte) { return data }
