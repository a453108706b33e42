//go:build unix

package cli

import (
	"os"
	"syscall"
)

// pollable hands a pipe or socket to Go's poller, so that the thread which has a
// prompt can write it with no risk of blocking (prompt_p50_us and tool_p50_us
// in bench/). A terminal stays as it is, since the shell shares its mode.
func pollable(file *os.File) *os.File {
	info, err := file.Stat()
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return file
	}
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	duplicate, err := syscall.Dup(int(file.Fd()))
	if err != nil {
		return file
	}
	syscall.CloseOnExec(duplicate)
	_ = syscall.SetNonblock(duplicate, true) // a file left blocking works too
	return os.NewFile(uintptr(duplicate), file.Name())
}
