// Package waitgroup waits for goroutines without waiting for ever.
package waitgroup

import (
	"context"
	"sync"
)

// Wait waits for a group until ctx ends.
func Wait(ctx context.Context, group *sync.WaitGroup) {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}
