package run

import (
	"os"
	"time"
)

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
