// Package signals holds what the commands that sit in a pipeline or a job must do about signals.
package signals

import (
	"os"
	"os/signal"
	"syscall"
)

// Catch delivers the signals on the returned channel, but for any that the program was
// started to ignore, as under nohup. Those stay ignored, by its children too.
func Catch(signals ...os.Signal) chan os.Signal {
	caught := make(chan os.Signal, len(signals))
	for _, each := range signals {
		if !signal.Ignored(each) {
			signal.Notify(caught, each)
		}
	}
	return caught
}

// SurviveBrokenPipe makes a write to a closed stdout fail, where it would have killed
// the program. Children still get the default, as they would not if it were ignored.
func SurviveBrokenPipe() { Catch(syscall.SIGPIPE) }

// ExitCode is what a shell reports for a program that a signal ended.
func ExitCode(ended os.Signal) int {
	number, _ := ended.(syscall.Signal) // the only kind that the system delivers
	return 128 + int(number)
}
