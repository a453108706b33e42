package run

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/batchfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// outcome is how a command ended.
type outcome struct {
	code int
	// signal is the one that killed it, if any did.
	signal os.Signal
	// interrupted means that it was told to stop, or lost its reader, and so did not fail.
	interrupted bool
	timedOut    bool
	output      string
	// writeErr is why its output could not be passed on, unless the reader had merely left.
	writeErr error
}

// execute runs a command on this program's own stdin, and passes its output and signals on.
// With a timeout it gets a process group of its own, so that its children can be ended too.
func (r *Request) execute() (outcome, error) {
	command, timeout := r.Command, r.CommandTimeout
	caught, stopCatching := r.Catch(slices.Concat(stopSignals, otherSignals)...)
	defer stopCatching()

	child := exec.Command(command[0], command[1:]...)
	grouped := timeout > 0
	if !grouped || !terminal.Is(os.Stdin) { // only the terminal's own group may read it
		child.Stdin = os.Stdin
	}
	if grouped {
		ownGroup(child)
	}
	err := batchfile.Prepare(child)
	if err != nil {
		return outcome{}, err
	}
	tee, err := startWithTee(child, r.Stdout)
	if err != nil {
		return outcome{}, err
	}
	toldToStop, late, exited := make(chan bool), make(chan bool), make(chan struct{})
	go func() { toldToStop <- forwardAll(child.Process, grouped, caught) }()
	go func() { late <- endWhenLate(child.Process, timeout, exited) }()
	waitErr := child.Wait()
	close(exited)
	stopCatching()
	close(caught)
	ended := outcome{interrupted: <-toldToStop, timedOut: <-late}
	ended.output, ended.writeErr = tee.finish()
	if ended.timedOut {
		killGroup(child.Process) // whatever has outlived the command
		ended.code = exitTimedOut
		return ended, nil
	}
	if child.ProcessState == nil {
		return outcome{}, waitErr
	}

	ended.code = child.ProcessState.ExitCode()
	status, _ := child.ProcessState.Sys().(syscall.WaitStatus) // it is that on every system that we build for
	if status.Signaled() {
		ended.signal = status.Signal()
		ended.code = programs.ExitCode(ended.signal)
	}
	// A program that reads Ctrl-C as a key, and a shell whose child was interrupted, say so only by their code.
	if ended.code == programs.ExitCode(syscall.SIGINT) || ended.code == programs.ExitCode(syscall.SIGPIPE) && tee.readerLeft.Load() {
		ended.interrupted = true
	}
	return ended, nil
}

// forwardAll passes signals on until the channel closes, and reports whether one of them meant "stop".
func forwardAll(child *os.Process, grouped bool, caught <-chan os.Signal) (toldToStop bool) {
	for received := range caught {
		if slices.Contains(stopSignals, received) {
			toldToStop = true
		}
		switch {
		case gotItFromTerminal(child, received):
		case grouped:
			signalGroup(child, received)
		default:
			_ = child.Signal(received) // it may have just ended
		}
	}
	return toldToStop
}

// graceTime is how long a command that is out of time may take to end by itself.
const graceTime = 2 * time.Second

// endWhenLate ends a command and its children unless exited is closed within timeout, and reports whether it had to.
func endWhenLate(child *os.Process, timeout time.Duration, exited <-chan struct{}) (late bool) {
	if timeout == 0 {
		return false
	}
	select {
	case <-exited:
		return false
	case <-time.After(timeout):
	}
	terminateGroup(child)
	select {
	case <-exited:
	case <-time.After(graceTime):
		killGroup(child)
	}
	return true
}
