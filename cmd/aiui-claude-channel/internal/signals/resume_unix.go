//go:build unix

package signals

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// WatchResumes returns a function that tells when the process last went on after being
// suspended, or the zero time. It is right even in the first moment after that.
func WatchResumes() (last func() time.Time) {
	watch := &resumeWatch{unseen: catchContinue()}
	continued := catchContinue()
	go func() {
		for range continued {
			watch.last() // records the time now, in case nobody asks for a while
		}
	}()
	return watch.last
}

type resumeWatch struct {
	mu     sync.Mutex
	unseen chan os.Signal // gets any signal since the last look
	at     time.Time
}

// last changes channels because a signal reaches one late, behind other goroutines'
// work, and only [signal.Stop] waits for a signal that is on its way.
func (w *resumeWatch) last() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	previous := w.unseen
	w.unseen = catchContinue()
	signal.Stop(previous)
	if len(previous) > 0 {
		w.at = time.Now()
	}
	return w.at
}

func catchContinue() chan os.Signal {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGCONT)
	return caught
}
