package prompts

import (
	"context"
	"errors"
	"sync"
	"time"
)

const hostTimeout = 5 * time.Second

var errHostTimeout = errors.New("for 5 s the host was not ready, or did not read")

// patience is a context that ends hostTimeout after something first waits on
// it. Most prompts never wait, and a timer set for each would wake another
// thread ahead of the write (prompt_p50_us in bench/).
type patience struct {
	parent  context.Context
	waiting func()

	mu       sync.Mutex
	timed    context.Context // nil until the first wait
	cancel   context.CancelFunc
	released bool
}

func newPatience(parent context.Context, waiting func()) *patience {
	return &patience{parent: parent, waiting: waiting}
}

func (p *patience) Done() <-chan struct{}       { return p.started().Done() }
func (p *patience) Deadline() (time.Time, bool) { return p.started().Deadline() }
func (p *patience) Err() error                  { return p.current().Err() }
func (p *patience) Value(key any) any           { return p.current().Value(key) }

func (p *patience) started() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timed == nil {
		p.timed, p.cancel = context.WithTimeoutCause(p.parent, hostTimeout, errHostTimeout)
		if p.released {
			p.cancel()
		} else if p.waiting != nil {
			p.waiting()
		}
	}
	return p.timed
}

func (p *patience) current() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timed == nil {
		return p.parent
	}
	return p.timed
}

func (p *patience) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.released = true
	if p.cancel != nil {
		p.cancel()
	}
}
