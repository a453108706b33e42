package run

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

var (
	stopSignals  = []os.Signal{os.Interrupt, syscall.SIGTERM}
	otherSignals []os.Signal
)

// gotItFromTerminal is always true, since a console sends each event to all of its programs.
func gotItFromTerminal(*os.Process, os.Signal) bool { return true }

// Windows finds a command's children by their parents, so it needs no group, and has no signals to pass on to one.
func ownGroup(*exec.Cmd)                 {}
func signalGroup(*os.Process, os.Signal) {}

func terminateGroup(leader *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() // killGroup follows
}

func killGroup(leader *os.Process) { _ = leader.Kill() } // it may have ended

// detach keeps Ctrl-C from a process.
func detach(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func interruptRead(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(handle uintptr) { _ = windows.CancelIoEx(windows.Handle(handle), nil) }) // the read may just have ended
	}
}

func isBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
