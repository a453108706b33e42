//go:build unix

package run

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var (
	stopSignals  = []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP}
	otherSignals = []os.Signal{unix.SIGUSR1, unix.SIGUSR2}
)

// gotItFromTerminal reports whether a signal is one that a key sends to the terminal's whole
// foreground group, and the child is in that group. Many programs take a second Ctrl-C as "abort".
func gotItFromTerminal(child *os.Process, received os.Signal) bool {
	if received != unix.SIGINT && received != unix.SIGQUIT {
		return false
	}
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(terminal)
	foreground, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP)
	if err != nil {
		return false
	}
	group, err := unix.Getpgid(child.Pid)
	return err == nil && group == foreground
}

// ownGroup starts a new session too. In a mere background group, a command that opens
// the terminal to ask for a password would be stopped, and never told why.
func ownGroup(child *exec.Cmd) { child.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func signalGroup(leader *os.Process, sent os.Signal) {
	number, _ := sent.(syscall.Signal) // the only kind that the system delivers
	_ = unix.Kill(-leader.Pid, number) // all may have just ended
}

func terminateGroup(leader *os.Process) { signalGroup(leader, unix.SIGTERM) }

func killGroup(leader *os.Process) { signalGroup(leader, unix.SIGKILL) }

// detach keeps the terminal's signals from a process.
func detach(process *exec.Cmd) { ownGroup(process) }

func interruptRead(pipe *os.File) { _ = pipe.SetReadDeadline(time.Now()) } // a pipe of ours takes one

func isBrokenPipe(err error) bool {
	return errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET)
}
