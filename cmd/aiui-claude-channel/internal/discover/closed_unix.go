//go:build unix

package discover

import "syscall"

// errPortClosed is how a dial fails when nothing listens.
const errPortClosed = syscall.ECONNREFUSED
