package prompts

import (
	"context"
	"time"
)

const (
	// backlogPeriod is how long after a suspension a prompt may still be one that came during it.
	backlogPeriod = time.Second
	// backlogDelay is well past stallDelay, after which every transport looks out for its sender leaving.
	backlogDelay = 5 * stallDelay
)

// awaitAfterSuspension delays a prompt that may have lain in its socket while the process was
// suspended, as by Ctrl-Z. If its sender gave up meanwhile, that news lies right behind it, and ends ctx.
func (d *Dispatcher) awaitAfterSuspension(ctx context.Context) {
	if d.LastResumed == nil || time.Since(d.LastResumed()) > backlogPeriod {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(backlogDelay):
	}
}
