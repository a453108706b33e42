package prompts

import "github.com/aiuiclaudechannel/aiui-claude-channel/domain"

// Subscription pushes the updates of one connection's prompts to it.
type Subscription struct {
	dispatcher *Dispatcher
	push       func(domain.Update)
	stops      map[*watch]func() // guarded by the dispatcher's mutex; nil once closed
}

type watch struct{ threadID string }

// Subscribe returns an empty subscription. push must not block.
func (d *Dispatcher) Subscribe(push func(domain.Update)) *Subscription {
	return &Subscription{dispatcher: d, push: push, stops: map[*watch]func(){}}
}

// Close ends the pushes.
func (s *Subscription) Close() {
	s.dispatcher.mu.Lock()
	defer s.dispatcher.mu.Unlock()
	for _, stop := range s.stops {
		stop()
	}
	s.stops = nil
}

func (s *Subscription) add(promptID, threadID string) {
	s.dispatcher.mu.Lock()
	defer s.dispatcher.mu.Unlock()
	if s.stops == nil {
		return
	}
	w := &watch{threadID}
	stop, err := s.dispatcher.ledger.Watch(promptID, func(update domain.Update) {
		if update.Kind == domain.UpdateUnanswered {
			delete(s.stops, w)
			if update.Status == domain.StatusAnswered {
				return
			}
		}
		update.ThreadID = w.threadID
		s.push(update)
	})
	ended := domain.Update{Kind: domain.UpdateUnanswered, ThreadID: threadID, PromptID: promptID}
	switch {
	case err != nil:
		ended.Error = err.Error()
		s.push(ended)
	case s.dispatcher.NoModel:
		stop()
		ended.Status, ended.Error = domain.StatusWritten, noModel
		s.push(ended)
	default:
		s.stops[w] = stop
	}
}
