//go:build unix

package destination

import "syscall"

// errPortClosed is how a dial fails when nothing listens.
const errPortClosed = syscall.ECONNREFUSED
