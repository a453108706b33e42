// Package programs holds what the commands in its folders have in common. Each is a
// client of a server, which it finds with the package destination and reaches through adapters/client.
package programs

import (
	"os"
	"syscall"
)

// Process is what a command gets from the main program, which alone owns stdout and the signals.
type Process struct {
	Stdout *os.File
	// Say tells the user something on stderr.
	Say func(format string, args ...any)
	// Catch delivers signals on a channel. stop returns once each one that has arrived is in the channel.
	Catch func(signals ...os.Signal) (caught chan os.Signal, stop func())
	// BeforeInterrupt has Ctrl-C call last before it ends the program, until stop is called.
	BeforeInterrupt func(last func()) (stop func())
}

// ExitCode is what a shell reports for a program that a signal ended.
func ExitCode(ended os.Signal) int {
	number, _ := ended.(syscall.Signal) // the only kind that the system delivers
	return 128 + int(number)
}
