package turns

import "slices"

// The causes of [Cancelled], worded for the sender.
const (
	causeHalted   = "Claude was stopped on request, before it answered"
	causeTold     = "it was withdrawn on request, and Claude has been told so; the turn went on, since it holds more than this prompt"
	workStillRuns = "; the background work that it began still runs"
)

// Order is what a hook must pass to the host, to carry a stop.
type Order struct {
	// Halt ends the turn of the agent whose hook this is, and denies any tool that has not begun.
	Halt bool
	// Withdrawn lists the prompts that the model must be told to drop.
	Withdrawn []string
}

// Stopping is how a stop will be carried.
type Stopping int

// The ways.
const (
	// NothingToStop means that no turn and no background work is known to be the prompt's.
	NothingToStop Stopping = iota
	// Halting ends the turn, which holds nothing of anyone else's.
	Halting
	// Telling leaves the turn running, and tells the model.
	Telling
)

// Stop asks for an end of the work on a prompt. Only a later hook can carry that,
// unless nothing but background work is left.
func (m *Machine) Stop(prompt string) (Stopping, []Outcome) {
	if markStop(m.fetched, prompt) {
		return Telling, nil
	}
	for _, s := range m.sessions {
		if markStop(s.turn.claims, prompt) {
			if s.turn.mayHalt() {
				return Halting, nil
			}
			return Telling, nil
		}
		if i := slices.IndexFunc(s.doubts, func(d doubt) bool { return d.prompt.ID == prompt }); i >= 0 {
			s.doubts[i].stop = true
			return Telling, nil
		}
		if i := slices.IndexFunc(s.jobs, func(j job) bool { return j.prompt.ID == prompt }); i >= 0 {
			stopped := s.jobs[i]
			s.jobs = slices.Delete(s.jobs, i, i+1)
			return Halting, []Outcome{s.stopWork(stopped.prompt, stopped.tasks)}
		}
	}
	return NothingToStop, nil
}

func markStop(claims []claim, prompt string) bool {
	i := slices.IndexFunc(claims, func(c claim) bool { return c.prompt.ID == prompt })
	if i >= 0 {
		claims[i].stop = true
	}
	return i >= 0
}

// stopWork gives a prompt up. Its tasks run on, but its subagents get no more tools, and nor does a turn that the work begins.
func (s *session) stopWork(prompt Prompt, tasks []string) Outcome {
	for i, task := range s.tasks {
		if task.sender == prompt.Sender && (slices.Contains(tasks, task.id) || task.heir == prompt.ID) {
			s.tasks[i].stoppedFor = prompt
		}
	}
	if len(tasks) > 0 {
		return Outcome{prompt.ID, Cancelled, causeHalted + workStillRuns}
	}
	return Outcome{prompt.ID, Cancelled, causeHalted}
}

func (t *turn) hasStop() bool {
	return slices.ContainsFunc(t.claims, func(c claim) bool { return c.stop })
}

// mayHalt reports whether ending the turn would end nothing that someone still wants.
func (t *turn) mayHalt() bool {
	return t.company.sole() != nobody && !t.joinedAfterStop && !slices.ContainsFunc(t.claims, func(c claim) bool { return c.fetched })
}

// canHalt reports whether the host ends a turn if this event's hook says so. After a tool's failure it does not.
func (e Event) canHalt() bool {
	return e.TakesOrders && (e.Kind == ToolBegan || e.Kind == Asked || e.Kind == ToolEnded && !e.ToolFailed)
}

// canTell reports whether the model reads what this event's hook adds.
func (e Event) canTell() bool {
	return e.TakesOrders && e.Kind.isSubmission() || e.canHalt() && e.Kind != Asked
}

// carry gives the main agent's hook any stop that it can carry. queued is what was queued before the event.
func (s *session) carry(event Event, queued []input) (order Order, outcomes []Outcome) {
	t := &s.turn
	switch {
	case !t.hasStop():
	case t.mayHalt() && event.canHalt():
		claims, tasks := t.claims, t.tasks
		s.closeTurn()
		for _, c := range claims {
			outcomes = append(outcomes, s.stopWork(c.prompt, slices.Concat(c.tasks, tasks)))
		}
		// No stop event follows, and a prompt that was queued runs at once.
		t.halted, s.queued, s.haltQueued = true, queued, len(queued) > 0
		s.dialogs.closeMainAgents()
		order.Halt = true
	case !t.mayHalt() && event.canTell():
		for _, c := range slices.Clone(t.claims) {
			if c.stop {
				s.release(c.prompt.ID)
				order.Withdrawn, outcomes = append(order.Withdrawn, c.prompt.ID), append(outcomes, Outcome{c.prompt.ID, Cancelled, causeTold})
			}
		}
	}
	return order, outcomes
}

// isHalted reports whether an event comes from an agent that must do no more.
func (s *session) isHalted(event Event) bool {
	agent := s.task(event.Agent)
	switch {
	case event.Kind.isSubmission():
		return false
	case agent.stoppedFor.ID != "":
		return true
	case event.Agent != "" && s.isInTurn(event):
		return s.turn.hasStop() && s.turn.mayHalt()
	}
	return agent.id == "" && s.turn.halted && event.Turn != "" && event.Turn == s.turn.id
}
