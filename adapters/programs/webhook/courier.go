package webhook

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
)

const (
	// maxBatch is the most files that a server takes in one prompt.
	maxBatch = 100
	// roundInterval is how often the spool is looked at while it has anything.
	roundInterval = 500 * time.Millisecond
	// atOnce is how long a sender waits for a session to take its delivery. GitHub hangs up after 10 s.
	atOnce = 4 * time.Second
)

// courier takes the spool's deliveries to the session, in order, and removes each once it has left the server's queue.
type courier struct {
	*Request
	spool   spool
	limiter *rate.Limiter
	wake    chan struct{}

	mu sync.Mutex
	// senders has a channel for each delivery whose sender waits to be told its prompt's id.
	senders map[string]chan string

	// The rest belongs to the goroutine of run.
	followed     map[string]bool // the prompts whose answers are awaited
	refusedUntil map[string]time.Time
	warned       string // the last warning, so that a lasting problem is told once
}

func newCourier(r *Request) *courier {
	return &courier{
		Request: r, spool: spoolOf(r.Cache, r.Dir, r.Secret, r.Instruction), wake: make(chan struct{}, 1),
		limiter: rate.NewLimiter(rate.Every(time.Minute/time.Duration(r.PerMinute)), Burst),
		senders: map[string]chan string{}, followed: map[string]bool{}, refusedUntil: map[string]time.Time{},
	}
}

// keep puts a delivery in the spool. It returns the id of its prompt, if a session takes it at once.
func (c *courier) keep(ctx context.Context, d delivery) (promptID string, err error) {
	outcome := make(chan string, 1)
	// Under the lock, no round can tell of this delivery before its sender is listed.
	c.mu.Lock()
	name, err := c.spool.add(ctx, d)
	if err == nil {
		c.senders[name] = outcome
	}
	c.mu.Unlock()
	if err != nil {
		return "", err
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
	select {
	case promptID = <-outcome:
	case <-time.After(atOnce):
	}
	return promptID, nil
}

// tell answers the senders of some deliveries, if they still wait. With no id, the deliveries must wait.
func (c *courier) tell(names []string, promptID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range names {
		if outcome := c.senders[name]; outcome != nil {
			outcome <- promptID
			delete(c.senders, name)
		}
	}
}

func (c *courier) run(ctx context.Context) {
	_, err := c.Destination.Connect(ctx)
	c.warn(err)
	var sweepAt time.Time
	for {
		c.mu.Lock()
		arrived := slices.Collect(maps.Keys(c.senders))
		c.mu.Unlock()
		idle, err := c.round(ctx)
		c.tell(arrived, "")
		if ctx.Err() != nil {
			return
		}
		if !idle || err != nil {
			c.warn(err)
		}
		if time.Now().After(sweepAt) {
			c.sweep(ctx)
			sweepAt = time.Now().Add(sweepInterval)
		}
		pause := roundInterval
		// A refused upload is costly to repeat. An empty spool gains nothing unannounced but from another process.
		if idle || destination.StatusOf(err) != 0 {
			pause = 10 * roundInterval
		}
		select {
		case <-c.wake:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

func (c *courier) warn(err error) {
	if err == nil {
		c.warned = ""
	} else if err.Error() != c.warned {
		c.warned = err.Error()
		c.Say("warning: deliveries are kept until they can be sent: %v", err)
	}
}

// round does what can be done now. It is idle if the spool had nothing.
func (c *courier) round(ctx context.Context) (idle bool, err error) {
	if files, err := c.spool.names(".v1"); len(files) == 0 {
		return true, err
	}
	unlock, err := c.spool.lock(ctx, "send")
	if err != nil {
		return false, err
	}
	defer unlock()
	if err := c.spool.expire(c.Say); err != nil {
		return false, err
	}
	batches, waiting, err := c.spool.contents()
	if err != nil {
		return false, err
	}
	session, err := c.Destination.Connect(ctx)
	if err != nil {
		return false, err
	}
	for _, b := range batches {
		if err := c.advance(ctx, session, b); err != nil {
			return false, err
		}
	}
	for len(waiting) > 0 && c.limiter.Tokens() >= 1 {
		b := batch{Deliveries: waiting[:c.together(waiting)]}
		waiting = waiting[len(b.Deliveries):]
		if err := c.spool.save(b); err != nil {
			return false, err
		}
		c.limiter.Allow()
		if err := c.advance(ctx, session, b); err != nil {
			return false, err
		}
	}
	return false, nil
}

// together returns how many of the waiting deliveries go in the next prompt. One that a server might
// refuse, as it does a huge image, goes alone, and so takes no others with it.
func (c *courier) together(waiting []string) int {
	for i, name := range waiting[:min(len(waiting), maxBatch)] {
		d, err := c.spool.open(name)
		if err != nil {
			return max(i, 1)
		}
		start, _ := d.Peek(512) // a body may be shorter
		_ = d.Close()
		if strings.HasPrefix(http.DetectContentType(start), "image/") {
			return max(i, 1)
		}
	}
	return min(len(waiting), maxBatch)
}
