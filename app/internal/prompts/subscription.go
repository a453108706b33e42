package prompts

import (
	"sync"
	"sync/atomic"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Subscription pushes the updates of one connection's prompts to it.
type Subscription struct {
	dispatcher *Dispatcher
	push       func(domain.Update) error
	// broken is set once a push has failed. Later replies are then not encoded at all.
	broken atomic.Bool

	mu sync.Mutex
	// stops has a function for each prompt that is followed. It is nil once closed.
	stops map[*follower]func()
}

// Subscribe returns an empty subscription. push must not block, and is not called after it has failed.
func (d *Dispatcher) Subscribe(push func(domain.Update) error) *Subscription {
	return &Subscription{dispatcher: d, push: push, stops: map[*follower]func(){}}
}

// Close ends the pushes.
func (s *Subscription) Close() {
	s.mu.Lock()
	stops := s.stops
	s.stops = nil
	s.mu.Unlock()
	for f, stop := range stops {
		s.dispatcher.logGivingUp(f.promptID, "its connection closed")
		stop()
	}
}

func (s *Subscription) add(promptID string, source Source) {
	f := &follower{promptID: promptID, wantsActivity: source.WantsActivity, wantsSteps: source.WantsSteps}
	f.receive = func(update domain.Update) {
		update.ThreadID = source.ThreadID
		if !s.broken.Load() && s.push(update) != nil {
			s.broken.Store(true)
		}
	}
	// The stream is delivering when it calls this, and stopping waits for that to end.
	f.ended = func() { go s.remove(f) }
	var stop func()
	err := s.dispatcher.restore(promptID) // a key may have given an earlier run's id
	if err == nil {
		stop, err = s.dispatcher.follow(f)
	}
	if err != nil {
		f.receive(domain.Update{Kind: domain.UpdateUnanswered, PromptID: promptID, Error: err.Error()})
		return
	}
	s.mu.Lock()
	closed := s.stops == nil
	if !closed {
		s.stops[f] = stop
	}
	s.mu.Unlock()
	if closed {
		stop()
	}
}

func (s *Subscription) remove(f *follower) {
	s.mu.Lock()
	stop := s.stops[f]
	delete(s.stops, f)
	s.mu.Unlock()
	if stop != nil {
		stop()
	}
}
