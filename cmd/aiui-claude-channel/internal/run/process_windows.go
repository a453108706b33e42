package run

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

var (
	stopSignals  = []os.Signal{os.Interrupt, syscall.SIGTERM}
	otherSignals []os.Signal
)

// gotItFromTerminal is always true, since a console sends each event to all of its programs.
func gotItFromTerminal(*os.Process, os.Signal) bool { return true }

func isBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
