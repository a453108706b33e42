//go:build unix

package batchfile

import "os/exec"

// Prepare does nothing, since only Windows has batch files.
func Prepare(*exec.Cmd) error { return nil }
