package turns

import (
	"cmp"
	"slices"
	"time"
)

const (
	// batchWindow is how close two submissions with different turn ids must be to count as delivered together.
	batchWindow = 250 * time.Millisecond
	keptTurnIDs = 8
	maxTasks    = 256
)

// session is one conversation of the host, which has one turn at a time.
type session struct {
	id   string
	turn turn
	// earlier holds the ids of the latest turns before this one.
	earlier []string
	// lastHeard is the time of the main agent's latest event, and afterSubmission says whether no other event followed a submission.
	lastHeard       time.Time
	afterSubmission bool

	// queued is what was submitted in mid-turn, and may be kept for the next turn, which then begins with no event.
	queued []input
	// haltQueued is set if all of that was stopped with its turn.
	haltQueued bool
	// hostAsked is set once the host has been asked for its state since the latest event.
	hostAsked bool

	tasks   []task
	jobs    []job
	doubts  []doubt
	dialogs dialogs
}

type turn struct {
	// id is the host's, which changes within a batch, and number is ours.
	id     string
	number int
	began  time.Time
	open   bool
	// private is set once the turn may hold what the user typed.
	private  bool
	company  company
	handOver handOver
	claims   []claim
	// joinedAfterStop is set if a prompt came after a stop was asked for, and halted once a hook has ended the turn.
	joinedAfterStop, halted bool
	// tasks is the background work that this turn began, and that has not ended.
	tasks []string
	tool  string
	// answered lists the prompts that got message, in case the turn goes on and ends with another.
	answered []Prompt
	message  string
}

// claim is a prompt that a turn holds.
type claim struct {
	prompt Prompt
	// fetched is set for a prompt that came by the inbox.
	fetched bool
	// barred, if set, is why the prompt must not get the turn's last message.
	// The model may still use the reply tool, so the wait lasts as long as the turn.
	barred string
	// maybeQueued is set for a prompt that was submitted in mid-turn. The host may
	// report it on queueing it, and then keep it for the next turn.
	maybeQueued bool
	// stop is set once the prompt's sender has asked for that.
	stop bool
	// tasks is work from the prompt's earlier turns that has not ended.
	tasks []string
}

// isLate reports whether an event belongs to a turn that another has followed.
func (s *session) isLate(event Event) bool {
	return !event.Kind.isSubmission() && event.Turn != s.turn.id && slices.Contains(s.earlier, event.Turn)
}

// apply takes an event, and the inbox prompts that were fetched before it outside any known turn.
func (s *session) apply(event Event, fetched []claim) (result Result) {
	switch {
	case s.isHalted(event):
		s.dialogs.apply(Event{Kind: Interrupted, Agent: event.Agent})
		return Result{Order: Order{Halt: event.canHalt()}}
	case event.Agent != "" || event.Kind == Decided:
		s.afterSubmission = false
		s.dialogs.apply(event)
		s.noteSubagentsTask(event)
		return Result{Step: s.step(event)}
	case s.isLate(event):
		s.afterSubmission = false
		return result
	}
	outcomes, together := s.enterTurn(event)
	s.lastHeard, s.afterSubmission, s.hostAsked = event.At, together && event.Kind.isSubmission(), false
	if s.turn.halted {
		return Result{Outcomes: outcomes, Order: Order{Halt: event.canHalt()}}
	}
	s.dialogs.apply(event)
	for _, c := range fetched {
		// Only the end of the inbox call itself shows that this is the turn that has the prompt.
		if event.Kind != ToolEnded || !event.callsInbox() {
			c.barred = causeUnproven
		}
		s.fetch(c)
	}

	queued := s.queued
	switch event.Kind {
	case Prompted:
		s.prompted(event, together)
	case Notified:
		s.notified(event, together)
	case Typed:
		s.typed(together)
	case ToolBegan, Asked:
		s.toolBegan(event)
	case ToolEnded:
		s.toolEnded(event)
	case Stopped, Failed:
		outcomes = append(outcomes, s.stop(event)...)
	case Interrupted:
		outcomes = append(outcomes, s.abandon(causeEsc)...)
	}
	order, carried := s.carry(event, queued)
	return Result{append(outcomes, carried...), order, s.step(event)}
}

// enterTurn makes the event's turn the current one. together reports whether the
// event begins that turn, alone or in a batch, as opposed to coming in mid-turn.
func (s *session) enterTurn(event Event) (outcomes []Outcome, together bool) {
	submission := event.Kind.isSubmission()
	sameID := event.Turn == "" || event.Turn == s.turn.id
	inBatch := submission && s.turn.open && s.afterSubmission && !event.At.IsZero() && event.At.Sub(s.lastHeard) <= batchWindow
	switch {
	case inBatch && event.Turn != "":
		s.turn.id = event.Turn // the stop has only the batch's last id
		return nil, true
	case sameID && (s.turn.open || !submission):
		s.turn.open, s.turn.halted = true, false
		return nil, false
	}

	// A queued prompt begins its turn with no event, so even a turn's first event may come in mid-turn.
	queued := len(s.doubts)+len(s.queued) > 0
	outcomes = s.abandon(causeNewTurn)
	if s.turn.id != "" {
		s.earlier = append(s.earlier[max(0, len(s.earlier)-keptTurnIDs+1):], s.turn.id)
	}
	// A turn whose submission was not reported could have begun with anything.
	s.turn = turn{id: event.Turn, number: s.turn.number + 1, began: event.At, open: true, private: !submission, company: company{}.with(s.queued...)}
	if !submission {
		s.turn.company = s.turn.company.with(typedWords)
	}
	if s.haltQueued && !submission {
		s.turn.open, s.turn.halted = false, true
	}
	s.queued, s.haltQueued = nil, false
	s.dialogs.closeMainAgents()
	for _, doubt := range s.doubts {
		s.turn.claims = append(s.turn.claims, claim{prompt: doubt.prompt, barred: causeUnproven, stop: doubt.stop})
	}
	s.doubts = nil
	for i := range s.jobs {
		s.jobs[i].turnsSince = true
	}
	return outcomes, !queued
}

// admit gives the turn a prompt to hold.
func (t *turn) admit(c claim) {
	t.claims = append(t.claims, c)
	t.company = t.company.with(c.prompt.input())
}

// submit takes an input into the turn. One that came in mid-turn may go into the next instead.
func (s *session) submit(in input, together bool) {
	s.turn.company, s.turn.handOver = s.turn.company.with(in), handOver{}
	if !together && s.turn.id != "" && !slices.Contains(s.queued, in) {
		s.queued = append(s.queued, in)
	}
}

func (s *session) prompted(event Event, together bool) {
	joined := claim{prompt: event.Prompt, stop: event.StopWanted}
	if event.Turn != "" {
		joined.maybeQueued = !together
		if s.turn.private {
			joined.barred = causePrivate
		}
	}
	s.turn.joinedAfterStop = s.turn.joinedAfterStop || s.turn.hasStop()
	s.submit(event.Prompt.input(), together)
	if event.WithWords {
		s.submit(typedWords, together)
	}
	s.turn.admit(joined)
}

func (s *session) typed(together bool) {
	s.submit(typedWords, together)
	s.turn.private, s.turn.answered = true, nil
	for i := range s.turn.claims {
		s.turn.claims[i].barred = cmp.Or(s.turn.claims[i].barred, causePrivate)
	}
}

func (s *session) notified(event Event, together bool) {
	if event.Turn == "" { // with no ids, nothing ties the work to a turn
		s.typed(true)
		return
	}
	t, task := &s.turn, s.task(event.Task)
	t.company = t.company.with(task.input())
	if task.sender != t.handOver.latest.Sender {
		t.handOver = handOver{}
	}
	beganTurn := together && !t.private
	if beganTurn && len(t.claims) == 0 && task.stoppedFor.ID != "" {
		t.admit(claim{prompt: task.stoppedFor, barred: causeHalted, stop: true})
	}
	if beganTurn {
		s.resumeJobs(event.Task)
	}
	if !event.TaskGoesOn {
		s.endTask(event.Task)
	}
}

func (s *session) toolBegan(event Event) {
	s.turn.tool = event.Tool
	if event.callsInbox() {
		s.turn.handOver = handOver{}
	}
}

func (s *session) toolEnded(event Event) {
	if s.turn.tool == event.Tool { // tools can run side by side
		s.turn.tool = ""
	}
	// The host hands queued messages to the model along with a tool's result.
	s.queued = nil
	for i := range s.turn.claims {
		s.turn.claims[i].maybeQueued = false
	}
	if event.Turn != "" && event.Task != "" && len(s.turn.tasks) < maxTasks {
		s.turn.tasks = append(s.turn.tasks, event.Task)
		s.noteTask(s.turn.begin(event.Task))
	}
	if event.StoppedTask != "" {
		s.endTask(event.StoppedTask)
	}
}

func (s *session) release(prompt string) {
	if s.turn.handOver.latest.ID == prompt {
		s.turn.handOver = handOver{}
	}
	s.turn.claims = slices.DeleteFunc(s.turn.claims, func(c claim) bool { return c.prompt.ID == prompt })
	s.turn.answered = slices.DeleteFunc(s.turn.answered, func(p Prompt) bool { return p.ID == prompt })
	s.doubts = slices.DeleteFunc(s.doubts, func(d doubt) bool { return d.prompt.ID == prompt })
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool { return j.prompt.ID == prompt })
}
