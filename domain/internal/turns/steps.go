package turns

import "slices"

// Step ties a tool's use to a prompt, and to the turn or the background subagent that it lasts as long as.
type Step struct {
	// Prompt is empty if the step is nobody's.
	Prompt string

	session *session
	turn    int
	agent   string
}

// MayRun reports whether the agent that took the step is still at work.
func (s Step) MayRun() bool {
	return s.session.task(s.agent).id != "" || s.session.turn.open && s.session.turn.number == s.turn
}

// handOver is what the latest inbox call gave the model.
type handOver struct {
	company company
	latest  Prompt
}

// fetch takes a prompt from the inbox. Words that were typed during the call reach the model along with it.
func (s *session) fetch(c claim) {
	t := &s.turn
	t.admit(c)
	t.handOver = handOver{t.handOver.company.with(c.prompt.input()).with(s.queued...), c.prompt}
	if c.barred != "" {
		t.handOver.company = t.handOver.company.with(typedWords)
	}
}

// worker returns the prompt that the turn's steps belong to just now. It is zero if they are nobody's.
func (t *turn) worker() Prompt {
	if t.handOver.company.sole() != nobody {
		return t.handOver.latest
	}
	if t.company.sole() == nobody {
		return Prompt{}
	}
	for _, c := range slices.Backward(t.claims) {
		if c.barred == "" && !c.fetched {
			return c.prompt
		}
	}
	if len(t.answered) > 0 { // another hook has made the turn go on
		return t.answered[len(t.answered)-1]
	}
	return Prompt{}
}

// step says whose step an event's tool is.
func (s *session) step(event Event) Step {
	step := Step{session: s, turn: s.turn.number, agent: event.Agent}
	agent := s.task(event.Agent)
	switch {
	case !s.isInTurn(event):
		step.Prompt, step.turn = agent.heir, agent.turn
	case agent.id == "" || agent.sender == s.turn.worker().Sender:
		step.Prompt = s.turn.worker().ID
	}
	return step
}

// isInTurn reports whether an event is of the open turn, or of a subagent that it began.
func (s *session) isInTurn(event Event) bool {
	if agent := s.task(event.Agent); agent.id != "" {
		return s.turn.open && agent.turn == s.turn.number
	}
	return s.turn.open && (event.Turn == s.turn.id || event.Agent == "")
}

// closeTurn ends the turn. The subagents that outlive it go on for the prompt that it last worked for.
func (s *session) closeTurn() {
	t := &s.turn
	t.handOver = handOver{}
	if worker := t.worker(); t.open {
		for i, task := range s.tasks {
			if task.turn == t.number && task.sender == worker.Sender {
				s.tasks[i].heir = worker.ID
			}
		}
	}
	t.open, t.claims, t.tasks, t.tool = false, nil, nil, ""
}
