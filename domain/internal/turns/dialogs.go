package turns

import "slices"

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
	case Asked:
		d.remove(dialog{})
		d.remove(about)
		if len(*d) < maxDialogs {
			*d = append(*d, about)
		}
	case ToolEnded, Decided:
		d.remove(dialog{})
		d.remove(about)
	case Stopped, Failed, Interrupted:
		*d = slices.DeleteFunc(*d, func(open dialog) bool { return open.agent == event.Agent })
	}
}

func (d *dialogs) remove(which dialog) {
	*d = slices.DeleteFunc(*d, func(open dialog) bool { return open == which })
}

// closeMainAgents leaves only the dialogs of subagents, which outlive a turn.
func (d *dialogs) closeMainAgents() {
	*d = slices.DeleteFunc(*d, func(open dialog) bool { return open.agent == "" })
}

// correct brings the dialogs in line with the host's own report.
func (d *dialogs) correct(state State) {
	switch {
	case state == Idle, state == Working:
		*d = nil
	case state == Waiting && len(*d) == 0:
		*d = dialogs{{}}
	}
}
