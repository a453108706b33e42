package prompts

import (
	"context"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// eventStream carries prompt events out from under the dispatcher's lock. They
// are queued in the order of the changes, and delivered once the lock is free:
// to every observer, and to the followers of their prompt.
type eventStream struct {
	queueMu sync.Mutex
	queue   []queued

	// deliverMu lets one goroutine deliver at a time, and guards the rest.
	deliverMu       sync.Mutex
	observers       []wiring.Observer
	followers       map[string]map[*follower]bool
	wantingActivity map[*follower]bool
}

// queued is an event, or a step that must be taken between two events.
type queued struct {
	event domain.PromptEvent
	step  func()
}

// follower gets the updates of one prompt.
type follower struct {
	promptID string
	// wantsActivity adds Claude's activity, for as long as an answer may come.
	wantsActivity bool
	wantsSteps    bool
	// receive must not block.
	receive func(domain.Update)
	// ended, if set, is called when the server has forgotten the prompt.
	ended func()

	status    domain.Status
	questions domain.Questions
}

func (s *eventStream) enqueue(item queued) {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	s.queue = append(s.queue, item)
}

func (s *eventStream) observe(observer wiring.Observer) {
	s.deliverMu.Lock()
	defer s.deliverMu.Unlock()
	s.observers = append(s.observers, observer)
}

// deliver returns once all that was queued before the call has been delivered, by this goroutine or another.
func (s *eventStream) deliver() {
	s.deliverMu.Lock()
	defer s.deliverMu.Unlock()
	s.queueMu.Lock()
	batch := s.queue
	s.queue = nil
	s.queueMu.Unlock()
	for _, item := range batch {
		if item.step != nil {
			item.step()
		} else {
			s.publish(item.event)
		}
	}
}

// join runs between two events of the stream. So the follower gets each event exactly once: in known, or afterwards.
func (s *eventStream) join(f *follower, known []domain.Update, activity domain.Activity) {
	if s.followers == nil {
		s.followers, s.wantingActivity = map[string]map[*follower]bool{}, map[*follower]bool{}
	}
	if s.followers[f.promptID] == nil {
		s.followers[f.promptID] = map[*follower]bool{}
	}
	s.followers[f.promptID][f] = true
	for _, update := range known {
		s.tell(f, update)
	}
	if s.wantingActivity[f] && activity.State != domain.ActivityUnknown {
		f.tellActivity(activity)
	}
}

func (s *eventStream) publish(event domain.PromptEvent) {
	for _, observer := range s.observers {
		observer(event)
	}
	if event.Kind == domain.UpdateActivity {
		for f := range s.wantingActivity {
			f.tellActivity(event.Activity)
		}
		return
	}
	for f := range s.followers[event.PromptID] {
		// A sender who has the answer need not hear that the prompt was forgotten.
		if !event.Last || event.Status != domain.StatusAnswered {
			s.tell(f, event.Update)
		}
		if event.Last && f.ended != nil {
			f.ended()
		}
	}
	if event.Last {
		delete(s.followers, event.PromptID)
	}
}

func (s *eventStream) tell(f *follower, update domain.Update) {
	// A follower that joins learns of open questions from the status, and later from the standing.
	if hasNews := update.Kind == domain.UpdateStanding || update.Questions != ""; hasNews && f.wantsSteps && update.Questions != f.questions {
		f.questions = update.Questions
		f.receive(domain.Update{Kind: domain.UpdateQuestions, PromptID: f.promptID, Questions: f.questions})
	}
	update.Questions = ""
	if update.Kind == domain.UpdateStep && f.wantsSteps {
		f.receive(update)
	}
	if update.Kind == domain.UpdateStanding && update.Waiting != "" {
		update.Kind = domain.UpdateStatus
		f.receive(update)
		return
	}
	if update.Kind == domain.UpdateStep || update.Kind == domain.UpdateWork || update.Kind == domain.UpdateStanding {
		return
	}
	if update.Status != "" {
		f.status = update.Status
	}
	if f.wantsActivity && update.Kind != domain.UpdateUnanswered && f.status != domain.StatusAnswered {
		s.wantingActivity[f] = true
	} else {
		delete(s.wantingActivity, f)
	}
	f.receive(update)
}

func (f *follower) tellActivity(activity domain.Activity) {
	f.receive(domain.Update{Kind: domain.UpdateActivity, PromptID: f.promptID, Status: f.status, Activity: activity})
}

// remove returns once the follower will get nothing more.
func (s *eventStream) remove(f *follower) {
	s.deliverMu.Lock()
	defer s.deliverMu.Unlock()
	delete(s.wantingActivity, f)
	delete(s.followers[f.promptID], f)
	if len(s.followers[f.promptID]) == 0 {
		delete(s.followers, f.promptID)
	}
}

// mailbox hands updates from the stream, which must not block, to one goroutine that may.
type mailbox struct {
	mu      sync.Mutex
	updates []domain.Update
	arrived chan struct{}
}

func newMailbox() *mailbox { return &mailbox{arrived: make(chan struct{}, 1)} }

func (m *mailbox) put(update domain.Update) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Only the latest activity, or place in the queue, matters. So a reader that has stalled costs little.
	last, passing := len(m.updates)-1, update.Kind == domain.UpdateActivity || update.Waiting != ""
	if last >= 0 && passing && m.updates[last].Kind == update.Kind && m.updates[last].Status == update.Status {
		m.updates = m.updates[:last]
	}
	m.updates = append(m.updates, update)
	select {
	case m.arrived <- struct{}{}:
	default:
	}
}

// take returns the next update. It fails only if there is none and ctx has ended.
func (m *mailbox) take(ctx context.Context) (domain.Update, error) {
	for {
		ended := context.Cause(ctx) // read first, so that an update from just before the end is not missed
		if update, found := m.next(); found {
			return update, nil
		}
		if ended != nil {
			return domain.Update{}, ended
		}
		select {
		case <-m.arrived:
		case <-ctx.Done():
		}
	}
}

func (m *mailbox) next() (update domain.Update, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.updates) == 0 {
		return update, false
	}
	update, m.updates = m.updates[0], m.updates[1:]
	return update, true
}
