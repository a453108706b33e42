package fake

import (
	"context"
	"sync"
)

// signal is a condition variable whose waits end with a context. Its owner's mutex guards it.
type signal struct{ next chan struct{} }

func (s *signal) notify() {
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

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
