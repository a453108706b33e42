package fake

import (
	"context"
	"sync"
)

// signal is a condition variable whose waits end with a context. Its owner's mutex guards it.
type signal struct{ next chan struct{} }

// notify wakes every waiter. The owner's mutex must be held.
func (s *signal) notify() {
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// await returns once ready is true or ctx has ended. mu must be held. It is released during
// the wait, and held again whenever ready is called and on return.
func (s *signal) await(ctx context.Context, mu *sync.Mutex, ready func() bool) error {
	for !ready() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.next == nil {
			s.next = make(chan struct{})
		}
		next := s.next
		mu.Unlock()
		select {
		case <-next:
		case <-ctx.Done():
		}
		mu.Lock()
	}
	return nil
}
