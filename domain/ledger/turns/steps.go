package turns

import "slices"

// Step ties a tool's use to a prompt, and to the turn or the background subagent that it lasts as long as.
type Step struct {
	// Prompt is empty if the step belongs to none.
	Prompt string

	turn  int
	agent string
}

// MayRun reports whether the agent that took a step is still at work.
func (m *Machine) MayRun(step Step) bool {
	return m.task(step.agent).id != "" || m.turn.open && m.turn.number == step.turn
}

// Working returns the prompts that Claude works on in the running turn, oldest first.
func (m *Machine) Working() (prompts []string) {
	for _, each := range slices.Concat(m.turn.members, m.fetched) {
		if each.withheld != causeNextFetch && each.withheld != causeWorkEnded {
			prompts = append(prompts, each.prompt.ID)
		}
	}
	for _, u := range m.unconfirmed {
		prompts = append(prompts, u.prompt.ID)
	}
	return prompts
}

// currentPrompt returns the prompt that the turn's steps belong to just now. It is zero if they belong to none.
func (t *turn) currentPrompt() Prompt {
	if t.lastFetch.senders.only() != unknownSender {
		return t.lastFetch.latest
	}
	if t.senders.only() == unknownSender {
		return Prompt{}
	}
	for _, each := range slices.Backward(t.members) {
		if each.withheld == "" && !each.fetched {
			return each.prompt
		}
	}
	if len(t.answered) > 0 { // another hook has made the turn go on
		return t.answered[len(t.answered)-1]
	}
	return Prompt{}
}

// step says whose step an event's tool is.
func (m *Machine) step(event Event) Step {
	step := Step{turn: m.turn.number, agent: event.Agent}
	agent, current := m.task(event.Agent), m.turn.currentPrompt()
	switch {
	case !m.isInTurn(event):
		step.Prompt, step.turn = agent.owner, agent.turn
	case agent.id == "" || agent.sender == current.Sender:
		step.Prompt = current.ID
	}
	return step
}

// OwnerOf returns the prompt that an event's tool belongs to, or "".
func (m *Machine) OwnerOf(event Event) string { return m.step(event).Prompt }

func (m *Machine) withStep(result Result, event Event) Result {
	result.Step = m.step(event)
	if event.Kind == ToolBegan && m.isInTurn(event) {
		result.Others = slices.DeleteFunc(m.Working(), func(prompt string) bool { return prompt == result.Step.Prompt })
	}
	return result
}

// isInTurn reports whether an event is of the open turn, or of a subagent that it began.
func (m *Machine) isInTurn(event Event) bool {
	if agent := m.task(event.Agent); agent.id != "" {
		return m.turn.open && agent.turn == m.turn.number
	}
	return m.turn.open && (event.Turn == m.turn.id || event.Agent == "")
}
