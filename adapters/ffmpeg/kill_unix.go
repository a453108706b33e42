//go:build unix

package ffmpeg

import (
	"os/exec"
	"syscall"
)

// killChildrenOnCancel matters for a recogniser that is a shell script, whose child does the work.
func killChildrenOnCancel(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
