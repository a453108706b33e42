package run

import (
	"fmt"
	"io"
	"os"
	"os/exec"
)

// PassOnCommand is the hidden command of this program that calls [PassOn].
const PassOnCommand = "pass-on"

// handOver has a process of its own go on copying a pipe that a background process still holds.
// With no reader, that process would be killed by its next write.
func handOver(pipe, out *os.File) error {
	program, err := os.Executable()
	if err == nil {
		copier := exec.Command(program, PassOnCommand)
		copier.Stdin, copier.Stdout = pipe, out
		detach(copier)
		if err = copier.Start(); err == nil {
			go func() { _ = copier.Wait() }() // it may end between two attempts
			return nil
		}
	}
	return fmt.Errorf("a process that it left in the background has lost its reader: %w", err)
}

// PassOn copies stdin to out until stdin ends, or out's reader leaves. After any
// other failure, as of a terminal that was closed, it reads on so that the writer lives.
func PassOn(out io.Writer) {
	if _, err := io.Copy(out, os.Stdin); err != nil && !isBrokenPipe(err) {
		_, _ = io.Copy(io.Discard, os.Stdin) // nobody is left to tell
	}
}
