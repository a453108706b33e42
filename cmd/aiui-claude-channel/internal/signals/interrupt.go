package signals

import (
	"os"
	"os/signal"
)

// BeforeInterrupt has Ctrl-C call last before it ends the program, until stop is called. The program
// still dies of the signal, since only that makes a shell leave the loop or the script around it.
func BeforeInterrupt(last func()) (stop func()) {
	caught, stopped := Catch(os.Interrupt), make(chan struct{})
	go func() {
		select {
		case <-stopped:
		case <-caught:
			last()
			signal.Reset(os.Interrupt)
			if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(os.Interrupt) != nil { // Windows cannot send it
				os.Exit(ExitCode(os.Interrupt))
			}
		}
	}()
	return func() {
		signal.Stop(caught)
		close(stopped)
	}
}
