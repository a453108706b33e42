//go:build unix

package ffmpeg

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// runWithItsChildren runs a command in a process group of its own, which is killed if the command is
// cancelled or this process dies. That matters for a recogniser that is a script, whose child does the work.
func runWithItsChildren(command *exec.Cmd) error {
	watch, dismiss := startWatchdog()
	defer dismiss()
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		return err
	}
	fmt.Fprintln(watch, command.Process.Pid)
	return command.Wait()
}

// startWatchdog starts a shell that reads a process group's id, and kills that group once its input ends,
// as it does when this process dies. Linux's own signal for a parent's death would reach no grandchild.
func startWatchdog() (watch io.Writer, dismiss func()) {
	shell := exec.Command("/bin/sh", "-c", `read -r group || exit; read -r _; kill -s KILL -- "-$group"`)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // to outlive a signal to this process's whole group
	input, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return io.Discard, func() {} // an image with no shell can still transcribe
	}
	return input, func() {
		_ = shell.Process.Kill()
		_ = shell.Wait()
	}
}
