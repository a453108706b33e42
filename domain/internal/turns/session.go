package turns

import (
	"cmp"
	"slices"
	"strings"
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
	// hostAsked is set once the host has been asked for its state since the latest event.
	hostAsked bool

	tasks   []task
	jobs    []job
	doubts  []doubt
	dialogs dialogs
}

type turn struct {
	id    string
	began time.Time
	open  bool
	// private is set once the turn may hold what the user typed.
	private bool
	company company
	claims  []claim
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
	// tasks is work from the prompt's earlier turns that has not ended.
	tasks []string
}

// ending is how a turn ended.
type ending struct {
	event   Event
	tasks   []string
	company company
}

// doubt is a claim that may still have been queued when its turn ended. It was
// not if the host then falls idle.
type doubt struct {
	claim
	ending ending
}

// isLate reports whether an event belongs to a turn that another has followed.
func (s *session) isLate(event Event) bool {
	return !event.Kind.isSubmission() && event.Turn != s.turn.id && slices.Contains(s.earlier, event.Turn)
}

// apply takes an event, and the inbox prompts that were fetched before it outside any known turn.
func (s *session) apply(event Event, fetched []Prompt) (outcomes []Outcome) {
	if event.Agent != "" || event.Kind == Decided {
		s.afterSubmission = false
		s.dialogs.apply(event)
		s.noteSubagentsTask(event)
		return nil
	}
	if s.isLate(event) {
		s.afterSubmission = false
		return nil
	}
	outcomes, together := s.enterTurn(event)
	s.lastHeard, s.afterSubmission, s.hostAsked = event.At, together && event.Kind.isSubmission(), false
	s.dialogs.apply(event)
	for _, prompt := range fetched {
		s.turn.admit(fetchedClaim(prompt, event))
	}

	switch event.Kind {
	case Prompted:
		s.prompted(event, together)
	case Notified:
		s.notified(event, together)
	case Typed:
		s.typed(together)
	case ToolBegan, Asked:
		s.turn.tool = event.Tool
	case ToolEnded:
		s.toolEnded(event)
	case Stopped, Failed:
		outcomes = append(outcomes, s.stop(event)...)
	}
	return outcomes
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
		s.turn.open = true
		return nil, false
	}

	// A queued prompt begins its turn with no event, so even a turn's first event may come in mid-turn.
	queued := len(s.doubts)+len(s.queued) > 0
	outcomes = s.turn.abandon(causeNewTurn)
	if s.turn.id != "" {
		s.earlier = append(s.earlier[max(0, len(s.earlier)-keptTurnIDs+1):], s.turn.id)
	}
	// A turn whose submission was not reported could have begun with anything.
	s.turn = turn{id: event.Turn, began: event.At, open: true, private: !submission, company: company{}.with(s.queued...)}
	if !submission {
		s.turn.company = s.turn.company.with(typedWords)
	}
	s.queued = nil
	s.dialogs.closeMainAgents()
	for _, doubt := range s.doubts {
		s.turn.claims = append(s.turn.claims, claim{prompt: doubt.prompt, barred: causeUnproven})
	}
	s.doubts = nil
	for i := range s.jobs {
		s.jobs[i].turnsSince = true
	}
	return outcomes, !queued
}

// fetchedClaim places an inbox prompt in the turn of the event that followed its fetch.
// Only the end of the inbox call itself shows that this is the turn that has it.
func fetchedClaim(prompt Prompt, next Event) claim {
	if next.Kind == ToolEnded && strings.HasSuffix(next.Tool, "__inbox") {
		return claim{prompt: prompt, fetched: true}
	}
	return claim{prompt: prompt, fetched: true, barred: causeUnproven}
}

// admit gives the turn a prompt to hold.
func (t *turn) admit(c claim) {
	t.claims = append(t.claims, c)
	t.company = t.company.with(c.prompt.input())
}

// submit takes an input into the turn. One that came in mid-turn may go into the next instead.
func (s *session) submit(in input, together bool) {
	s.turn.company = s.turn.company.with(in)
	if !together && s.turn.id != "" && !slices.Contains(s.queued, in) {
		s.queued = append(s.queued, in)
	}
}

func (s *session) prompted(event Event, together bool) {
	joined := claim{prompt: event.Prompt}
	if event.Turn != "" {
		joined.maybeQueued = !together
		if s.turn.private {
			joined.barred = causePrivate
		}
	}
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
	s.turn.company = s.turn.company.with(input{s.task(event.Task).sender, causeOthersWork})
	s.endTask(event.Task, together && !s.turn.private)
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
		s.noteTask(task{id: event.Task, sender: s.turn.company.sole()})
	}
	if event.StoppedTask != "" {
		s.endTask(event.StoppedTask, false)
	}
}

func (s *session) stop(event Event) (outcomes []Outcome) {
	t := &s.turn
	if event.Continued && event.Turn != "" && event.Kind == Stopped && hasWords(event.Message) && event.Message != t.message {
		for _, prompt := range t.answered {
			if !prompt.FromPage || t.company.besides(prompt.Sender) == "" {
				outcomes = append(outcomes, Outcome{prompt.ID, Answer, event.Message})
			}
		}
	}
	s.noteRunning(event.Running)
	end := ending{event, t.tasks, t.company}
	for _, claim := range t.claims {
		if claim.maybeQueued {
			s.doubts = append(s.doubts, doubt{claim, end})
		} else {
			outcomes = append(outcomes, s.conclude(claim, end)...)
		}
	}
	t.open, t.claims, t.tasks, t.tool, t.message = false, nil, nil, "", event.Message
	return outcomes
}

// conclude decides what the end of a turn means for a prompt that it held.
func (s *session) conclude(c claim, end ending) []Outcome {
	id, message, others := c.prompt.ID, end.event.Message, end.company.besides(c.prompt.Sender)
	switch {
	case end.event.Kind == Failed:
		return []Outcome{{id, NoAnswer, causeAPIError + message}}
	case c.prompt.FromPage && c.fetched:
		return []Outcome{{id, NoAnswer, causeInbox}}
	case c.barred != "":
		return []Outcome{{id, NoAnswer, c.barred}}
	case c.prompt.FromPage && others != "":
		return []Outcome{{id, NoAnswer, others}}
	case len(c.tasks)+len(end.tasks) > 0:
		return s.startJob(c, slices.Concat(c.tasks, end.tasks), end.event)
	case !hasWords(message):
		return []Outcome{{id, NoAnswer, causeNoWords}}
	}
	s.turn.answered = append(s.turn.answered, c.prompt)
	return []Outcome{{id, Answer, message}}
}

// confirmDoubts takes it that the last turn did hold the prompts that joined it.
func (s *session) confirmDoubts() (outcomes []Outcome) {
	for _, doubt := range s.doubts {
		outcomes = append(outcomes, s.conclude(doubt.claim, doubt.ending)...)
	}
	if len(s.doubts) > 0 {
		s.queued = slices.DeleteFunc(s.queued, func(in input) bool { return in.sender != nobody })
	}
	s.doubts = nil
	return outcomes
}

func (s *session) barDoubts() {
	for i := range s.doubts {
		s.doubts[i].barred = causeUnproven
	}
}

// idle takes the news that the host has no turn running, and none queued.
func (s *session) idle() []Outcome {
	s.queued = nil
	return slices.Concat(s.turn.abandon(causeInterrupted), s.confirmDoubts(), s.endVanishedJobs())
}

func (s *session) undecided() bool {
	vanished := slices.ContainsFunc(s.jobs, func(j job) bool { return j.vanished })
	return len(s.doubts) > 0 || !s.turn.open && (vanished || len(s.queued) > 0 && !s.hostAsked)
}

// abandon closes a turn whose stop was never reported.
func (t *turn) abandon(cause string) (outcomes []Outcome) {
	for _, claim := range t.claims {
		outcomes = append(outcomes, Outcome{claim.prompt.ID, NoAnswer, cause})
	}
	t.open, t.claims, t.tasks, t.tool = false, nil, nil, ""
	return outcomes
}

func (s *session) release(prompt string) {
	s.turn.claims = slices.DeleteFunc(s.turn.claims, func(c claim) bool { return c.prompt.ID == prompt })
	s.turn.answered = slices.DeleteFunc(s.turn.answered, func(p Prompt) bool { return p.ID == prompt })
	s.doubts = slices.DeleteFunc(s.doubts, func(d doubt) bool { return d.prompt.ID == prompt })
	s.jobs = slices.DeleteFunc(s.jobs, func(j job) bool { return j.prompt.ID == prompt })
}

func hasWords(message string) bool { return strings.TrimSpace(message) != "" }
