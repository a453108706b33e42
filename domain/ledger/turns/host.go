package turns

import (
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// QuietTime is how long after an event the host's own report of its state is
// believed. Around a turn's start and end, the two disagree for a moment.
const QuietTime = time.Second

// HostState takes the host's own report of its state, which was true at the given
// time. It makes up for lost events, and for an Esc where the host has no Interrupt hook.
func (m *Machine) HostState(state domain.ActivityState, at time.Time) []Outcome {
	if state == domain.ActivityUnknown { // the turn's id is then the best evidence that there is
		m.hostAsked = true
		return m.confirm()
	}
	if at.Sub(m.lastEvent) < QuietTime {
		return nil
	}
	m.heard, m.hostAsked = true, true
	if state != domain.ActivityWaiting {
		m.dialogs = nil
	} else if len(m.dialogs) == 0 && m.turn.open {
		m.dialogs = dialogs{{}}
	}
	if state == domain.ActivityIdle {
		m.backlog, m.haltBacklog = nil, false
		return slices.Concat(m.abandon(causeInterrupted), m.confirm(), m.endVanishedJobs())
	}
	for i := range m.unconfirmed { // the host went on to another turn, which may well be theirs
		m.unconfirmed[i].withheld = causeUnproven
	}
	return nil
}

// Undecided reports whether some prompt's outcome waits only for [Machine.HostState].
func (m *Machine) Undecided() bool {
	return len(m.unconfirmed) > 0 || !m.turn.open && (m.hasVanishedJob() || len(m.backlog) > 0 && !m.hostAsked)
}

// InTurn reports whether a turn runs, as far as the events tell.
func (m *Machine) InTurn() bool { return m.turn.open }

// MayBeginTurn reports whether the host may hold something with which it is about to begin a turn.
func (m *Machine) MayBeginTurn() bool {
	return len(m.unconfirmed)+len(m.backlog) > 0 || m.hasVanishedJob()
}

// HasTypedAhead reports whether the user has typed words into the turn that the model has yet to get.
func (m *Machine) HasTypedAhead() bool { return m.turn.open && slices.Contains(m.backlog, typedWords) }

// InBackground reports whether any background work may run.
func (m *Machine) InBackground() bool { return m.inBackground }

// AgentRuns reports whether an agent may run in the background.
func (m *Machine) AgentRuns() bool { return m.agentRuns }

// LastEvent returns the time of the main agent's latest event.
func (m *Machine) LastEvent() time.Time { return m.lastEvent }

// Interrupted reports whether the user has pressed Esc, and typed nothing since.
func (m *Machine) Interrupted() bool { return m.interrupted }

// UserTyped takes the news of input that no hook reports as typed, such as a slash command.
func (m *Machine) UserTyped() { m.interrupted = false }

const maxDialogs = 64

// dialog is a question to the user, about a tool of the main agent or of a subagent.
// Both fields are empty if only the host's report of its state told of it.
type dialog struct{ agent, tool string }

// dialogs holds the open ones, oldest first. No hook reports that one was
// answered, so each stays until its tool or its turn has ended.
type dialogs []dialog

func (d *dialogs) apply(event Event) {
	about := dialog{event.Agent, event.Tool}
	switch event.Kind {
	case Asked, ToolEnded, Decided:
		*d = slices.DeleteFunc(*d, func(open dialog) bool { return open == dialog{} || open == about })
		if (event.Kind == Asked || event.OthersAsk) && len(*d) < maxDialogs {
			*d = append(*d, about)
		}
	case Stopped, Failed, Interrupted:
		*d = slices.DeleteFunc(*d, func(open dialog) bool { return open.agent == event.Agent })
	}
}

// closeMainAgents leaves only the dialogs of subagents, which outlive a turn.
func (d *dialogs) closeMainAgents() { d.apply(Event{Kind: Interrupted}) }
