package wiring

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// stopTimeout is the time that all stop hooks together give to peers. Claude Code
// kills a server 500 ms after it first signals it.
const stopTimeout = 150 * time.Millisecond

// Lifetime is a context that ends every wait in the server when the server
// stops. It also keeps the server's own hooks, so that the server can be closed while an
// embedder's fx application carries on, and since fx walks the stack for each hook of its own.
type Lifetime struct {
	context.Context
	end           context.CancelCauseFunc
	starts, stops []func() error
	// deadline is fixed when the first stop hook runs.
	deadline func() time.Time
}

// NewLifetime returns the lifetime of a server that has not started.
func NewLifetime() *Lifetime {
	ctx, end := context.WithCancelCause(context.Background())
	deadline := sync.OnceValue(func() time.Time { return time.Now().Add(stopTimeout) })
	return &Lifetime{Context: ctx, end: end, deadline: deadline}
}

// Hook adds a lifecycle hook, from a constructor. start may be nil. stop runs at
// most once, even if start never ran, and waits for no peer once its context has ended.
func (l *Lifetime) Hook(start func() error, stop func(context.Context) error) {
	stopOnce := sync.OnceValue(func() error {
		ctx, cancel := context.WithDeadline(context.Background(), l.deadline())
		defer cancel()
		return stop(ctx)
	})
	l.stops = append(l.stops, stopOnce)
	if start != nil {
		l.starts = append(l.starts, start)
	}
}

// Start runs the server's start hooks, in order. If one fails, it stops the server.
func (l *Lifetime) Start() error {
	for _, start := range l.starts {
		if err := start(); err != nil {
			_ = l.Stop() // the start's error is the one that matters
			return err
		}
	}
	return nil
}

// End ends the context.
func (l *Lifetime) End() { l.end(domain.ErrStopping) }

// Bound returns a context that also ends with the server. The caller must release it.
func (l *Lifetime) Bound(ctx context.Context) (bounded context.Context, release func()) {
	bounded, cancel := context.WithCancelCause(ctx)
	if l.Err() != nil {
		cancel(context.Cause(l))
	}
	stop := context.AfterFunc(l, func() { cancel(context.Cause(l)) })
	return bounded, func() {
		stop()
		cancel(nil)
	}
}

// Stop runs the server's stop hooks, last first.
func (l *Lifetime) Stop() (err error) {
	for _, stop := range slices.Backward(l.stops) {
		err = errors.Join(err, stop())
	}
	return err
}
