package app

import (
	"context"
	"sync"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const maxUnobserved = 10_000

// observerQueue passes events in order to an embedder's observer, which may be slow or call the server. It has a goroutine only while there are events.
type observerQueue struct {
	observer func(domain.PromptEvent)
	log      *zap.Logger

	mu      sync.Mutex
	events  []domain.PromptEvent
	dropped int
	running chan struct{} // closed when the goroutine ends; nil if there is none
}

// newObserverQueue returns an empty queue.
func newObserverQueue(observer func(domain.PromptEvent), log *zap.Logger) *observerQueue {
	return &observerQueue{observer: observer, log: log}
}

// add queues an event without blocking, or drops it if the queue is full.
func (q *observerQueue) add(event domain.PromptEvent) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.events) == maxUnobserved {
		q.dropped++
		return
	}
	q.events = append(q.events, event)
	if q.running == nil {
		q.running = make(chan struct{})
		go q.run()
	}
}

// drain waits until the observer has had every event, or ctx ends.
func (q *observerQueue) drain(ctx context.Context) {
	q.mu.Lock()
	running := q.running
	q.mu.Unlock()
	if running == nil {
		return
	}
	select {
	case <-running:
	case <-ctx.Done():
	}
}

func (q *observerQueue) run() {
	for batch := q.take(); len(batch) > 0; batch = q.take() {
		for _, event := range batch {
			q.call(event)
		}
	}
}

// take returns what is queued. If that is nothing, the goroutine must end.
func (q *observerQueue) take() []domain.PromptEvent {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.dropped > 0 {
		q.log.Warn("prompt events dropped, since an observer was too slow", zap.Int("events", q.dropped))
	}
	batch := q.events
	q.events, q.dropped = nil, 0
	if len(batch) == 0 {
		close(q.running)
		q.running = nil
	}
	return batch
}

func (q *observerQueue) call(event domain.PromptEvent) {
	defer func() {
		if cause := recover(); cause != nil {
			q.log.Error("an observer panicked", zap.String("prompt", event.PromptID), zap.Any("cause", cause), zap.Stack("stack"))
		}
	}()
	q.observer(event)
}
