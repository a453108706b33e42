// Package signals holds what the commands that sit in a pipeline or a job must do about signals.
package signals

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs"
)

// Catch delivers the signals on the returned channel, but for any that the program was
// started to ignore, as under nohup. Those stay ignored, by its children too.
func Catch(signals ...os.Signal) (caught chan os.Signal, stop func()) {
	caught = make(chan os.Signal, len(signals))
	for _, each := range signals {
		if !signal.Ignored(each) {
			signal.Notify(caught, each)
		}
	}
	return caught, func() { signal.Stop(caught) }
}

// SurviveBrokenPipe makes a write to a closed stdout fail, where it would have killed
// the program. Children still get the default, as they would not if it were ignored.
func SurviveBrokenPipe() { Catch(syscall.SIGPIPE) }

// BeforeInterrupt has Ctrl-C call last before it ends the program, until stop is called. The program
// still dies of the signal, since only that makes a shell leave the loop or the script around it.
func BeforeInterrupt(last func()) (stop func()) {
	caught, stopCatching := Catch(os.Interrupt)
	stopped := make(chan struct{})
	go func() {
		select {
		case <-stopped:
		case <-caught:
			last()
			signal.Reset(os.Interrupt)
			if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(os.Interrupt) != nil { // Windows cannot send it
				os.Exit(programs.ExitCode(os.Interrupt))
			}
		}
	}()
	return func() {
		stopCatching()
		close(stopped)
	}
}
