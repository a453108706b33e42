package turns

import (
	"slices"
	"strings"
)

// ending is how a turn ended.
type ending struct {
	event   Event
	tasks   []string
	senders senders
}

// unconfirmed is a prompt that joined a turn so late that the host may have kept it
// for the next one. If the host falls idle instead, the turn that ended did hold it.
type unconfirmed struct {
	member
	ending ending
}

func (m *Machine) endTurn(event Event) (outcomes []Outcome) {
	t := &m.turn
	if event.Continued && event.Turn != "" && event.Kind == Stopped && hasWords(event.Message) && event.Message != t.message {
		for _, prompt := range t.answered {
			if !prompt.FromPage || t.senders.otherThan(prompt.Sender) == "" {
				outcomes = append(outcomes, Outcome{prompt.ID, Answer, event.Message})
			}
		}
	}
	m.noteRunning(event.Running)
	end, members := ending{event, t.tasks, t.senders}, t.members
	m.closeTurn()
	t.message = event.Message
	for _, each := range members {
		if each.joinedLate {
			m.unconfirmed = append(m.unconfirmed, unconfirmed{each, end})
		} else {
			outcomes = append(outcomes, m.conclude(each, end))
		}
	}
	return outcomes
}

// conclude decides what the end of a turn means for a prompt that it held.
func (m *Machine) conclude(held member, end ending) Outcome {
	id, message, others := held.prompt.ID, end.event.Message, end.senders.otherThan(held.prompt.Sender)
	tasks := slices.Concat(held.tasks, end.tasks)
	switch {
	case end.event.Kind == Failed:
		return Outcome{id, NoAnswer, causeAPIError + message}
	case held.prompt.FromPage && held.fetched:
		return Outcome{id, NoAnswer, causeInbox}
	case held.withheld != "":
		return Outcome{id, NoAnswer, held.withheld}
	case held.prompt.FromPage && others != "":
		return Outcome{id, NoAnswer, others}
	case len(tasks) > 0 && held.stop:
		return m.stopWork(held.prompt, tasks)
	case len(tasks) > 0:
		return m.startJob(held, tasks, end.event)
	case !hasWords(message):
		return Outcome{id, NoAnswer, causeNoWords}
	}
	m.turn.answered = append(m.turn.answered, held.prompt)
	return Outcome{id, Answer, message}
}

// confirm takes it that the last turn did hold the prompts that joined it late.
func (m *Machine) confirm() (outcomes []Outcome) {
	for _, u := range m.unconfirmed {
		outcomes = append(outcomes, m.conclude(u.member, u.ending))
	}
	if len(m.unconfirmed) > 0 {
		m.backlog = slices.DeleteFunc(m.backlog, func(in input) bool { return in.sender != unknownSender })
	}
	m.unconfirmed = nil
	return outcomes
}

// abandon closes a turn that ended with no last message.
func (m *Machine) abandon(cause string) (outcomes []Outcome) {
	for _, each := range m.turn.members {
		outcomes = append(outcomes, Outcome{each.prompt.ID, NoAnswer, cause})
	}
	m.closeTurn()
	return outcomes
}

// closeTurn ends the turn. The subagents that outlive it go on for the prompt that it last worked for.
func (m *Machine) closeTurn() {
	t := &m.turn
	t.lastFetch = fetch{}
	if current := t.currentPrompt(); t.open {
		for i, task := range m.tasks {
			if task.turn == t.number && task.sender == current.Sender {
				m.tasks[i].owner = current.ID
			}
		}
	}
	t.open, t.members, t.tasks, t.tools = false, nil, nil, nil
}

func hasWords(message string) bool { return strings.TrimSpace(message) != "" }
