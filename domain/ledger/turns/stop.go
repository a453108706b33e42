package turns

import "slices"

// The causes of [Cancelled], worded for the sender.
const (
	causeHalted      = "Claude was stopped on request, before it answered"
	causeTold        = "it was withdrawn on request, and Claude has been told so; the turn went on, since it holds more than this prompt"
	workStillRuns    = "; the background work that it began still runs"
	commandStillRuns = "; the command that was running goes on in the background"
)

// Order is what a hook must pass to the host, so that a stop takes effect. The zero value is nothing.
type Order struct {
	// Block keeps the submitted prompt from the model.
	Block bool
	// Halt ends the turn of the agent whose hook this is, and denies any tool that has not begun.
	Halt bool
	// Withdrawn lists the prompts that the model must be told to drop.
	Withdrawn []string
	// Undone and Redone list the files that the user has put back, and has then changed again, which the model must be told.
	Undone, Redone []string
}

// Stopping is how a stop will take effect.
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

// Stop asks for an end of the work on a prompt. That takes effect with a later hook, or
// through [Machine.Abort]. A prompt that has only background work left gets its outcome at once.
func (m *Machine) Stop(prompt string) (Stopping, []Outcome) {
	switch inTurn := markStop(m.turn.members, prompt); {
	case inTurn && m.turn.mayHalt():
		return Halting, nil
	case inTurn, markStop(m.fetched, prompt):
		return Telling, nil
	}
	if i := slices.IndexFunc(m.unconfirmed, func(u unconfirmed) bool { return u.prompt.ID == prompt }); i >= 0 {
		m.unconfirmed[i].stop = true
		return Telling, nil
	}
	if i := m.indexOfJob(prompt); i >= 0 {
		stopped := m.jobs[i]
		m.jobs = slices.Delete(m.jobs, i, i+1)
		return Halting, []Outcome{m.stopWork(stopped.prompt, stopped.tasks)}
	}
	return NothingToStop, nil
}

// Abort returns the id of the running turn, once, if a stop may end it. The caller must have the relay do that.
func (m *Machine) Abort() (turn string) {
	if t := &m.turn; t.hasStop() && t.mayHalt() && !t.aborting {
		t.aborting = true
		return t.id
	}
	return ""
}

// aborted takes the end of a turn by the relay. The host moves a running command to the background, and tells the model nothing.
func (m *Machine) aborted() []Outcome {
	t := &m.turn
	for _, each := range t.members {
		m.untold = append(m.untold, each.prompt.ID)
	}
	commandRuns := false
	for _, tool := range t.tools {
		if tool.ToolUse != "" && len(t.members) > 0 && !slices.Contains(m.dialogs, dialog{tool: tool.Tool}) {
			m.noteTask(task{id: tool.ToolUse, sender: t.members[0].prompt.Sender, turn: t.number, stoppedFor: t.members[0].prompt})
			commandRuns = commandRuns || tool.IsCommand
		}
	}
	outcomes := m.halt(m.backlog)
	for i := range outcomes {
		if commandRuns {
			outcomes[i].Text += commandStillRuns
		}
	}
	return outcomes
}

func markStop(members []member, prompt string) bool {
	i := slices.IndexFunc(members, func(each member) bool { return each.prompt.ID == prompt })
	if i >= 0 {
		members[i].stop = true
	}
	return i >= 0
}

// stopWork gives a prompt up. Its tasks run on, but its subagents get no more tools, and nor does a turn that the work begins.
func (m *Machine) stopWork(prompt Prompt, tasks []string) Outcome {
	for i, task := range m.tasks {
		if task.sender == prompt.Sender && (slices.Contains(tasks, task.id) || task.owner == prompt.ID) {
			m.tasks[i].stoppedFor = prompt
		}
	}
	if len(tasks) > 0 {
		return Outcome{prompt.ID, Cancelled, causeHalted + workStillRuns}
	}
	return Outcome{prompt.ID, Cancelled, causeHalted}
}

func (t *turn) hasStop() bool {
	return slices.ContainsFunc(t.members, func(each member) bool { return each.stop })
}

// mayHalt reports whether ending the turn would end nothing that someone still wants.
func (t *turn) mayHalt() bool {
	return t.senders.only() != unknownSender && !t.joinedAfterStop && !slices.ContainsFunc(t.members, func(each member) bool { return each.fetched })
}

// canHalt reports whether the host ends a turn if this event's hook says so. After a tool's failure it does not.
func (e Event) canHalt() bool {
	return e.Kind == ToolBegan || e.Kind == Asked || e.Kind == ToolEnded && !e.ToolFailed
}

// canTell reports whether the model reads what this event's hook adds.
func (e Event) canTell() bool {
	return e.Kind.IsSubmission() || e.canHalt() && e.Kind != Asked
}

// enforceStop returns the order with which the main agent's hook makes a stop take effect, if it can.
// backlog is the host's as it was before the event.
func (m *Machine) enforceStop(event Event, backlog []input) (order Order, outcomes []Outcome) {
	t := &m.turn
	if event.Kind.IsSubmission() { // a prompt that is submitted again is wanted again
		order.Withdrawn, m.untold = slices.DeleteFunc(m.untold, func(id string) bool { return id == event.Prompt.ID }), nil
	}
	switch {
	case !t.hasStop():
	case t.mayHalt() && event.canHalt():
		return Order{Halt: true}, m.halt(backlog)
	case !t.mayHalt() && event.canTell():
		for _, each := range slices.Clone(t.members) {
			if each.stop {
				m.Release(each.prompt.ID)
				order.Withdrawn, outcomes = append(order.Withdrawn, each.prompt.ID), append(outcomes, Outcome{each.prompt.ID, Cancelled, causeTold})
			}
		}
	}
	return order, outcomes
}

// halt closes a turn that a stop has ended. No Stop event follows, and the host runs its backlog at once.
func (m *Machine) halt(backlog []input) (outcomes []Outcome) {
	t := &m.turn
	members, tasks := t.members, t.tasks
	m.closeTurn()
	for _, each := range members {
		outcomes = append(outcomes, m.stopWork(each.prompt, slices.Concat(each.tasks, tasks)))
	}
	t.halted, m.backlog = true, backlog
	m.haltBacklog = len(backlog) > 0 && t.mayHalt()
	m.dialogs.closeMainAgents()
	return outcomes
}

// isHalted reports whether an event comes from an agent that must do no more.
func (m *Machine) isHalted(event Event) bool {
	agent := m.task(event.Agent)
	switch {
	case event.Kind.IsSubmission():
		return false
	case agent.stoppedFor.ID != "":
		return true
	case event.Agent != "" && m.isInTurn(event):
		return m.turn.hasStop() && m.turn.mayHalt()
	}
	return agent.id == "" && m.turn.halted && event.Turn != "" && event.Turn == m.turn.id
}
