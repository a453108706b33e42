package domain

import (
	"cmp"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxHookNameBytes = 128
	maxFailureBytes  = 2 << 10
)

// HookEvent is what a Claude Code hook tells a server about a session.
// It never holds what the user typed, or a tool's input or output.
type HookEvent struct {
	SessionID string `json:"sessionId"`
	// Stopped is true at the end of a turn.
	Stopped bool `json:"stopped,omitzero"`
	// PromptID is the id in the submitted prompt's channel tag, if it was one.
	PromptID string `json:"promptId,omitzero"`
	// PastedID is the id in the first of our tags, if the submission had more than that one whole tag.
	PastedID string `json:"pastedId,omitzero"`
	// Message is the model's last message in the turn that stopped.
	Message string `json:"message,omitzero"`

	// Name is the host's name for the event. If it is empty, Stopped chooses between Stop and UserPromptSubmit.
	// PermissionDecided is the server's own, for a dialog that it has answered.
	Name string `json:"name,omitzero"`
	// TurnID is the host's id for the turn, and AgentID is set within a subagent.
	TurnID  string `json:"turnId,omitzero"`
	AgentID string `json:"agentId,omitzero"`
	// FromHost is set if the event is known to come from the process that started the server.
	FromHost bool   `json:"fromHost,omitzero"`
	Tool     string `json:"tool,omitzero"`
	// TaskID is the background task that the tool began, or whose end was submitted.
	TaskID string `json:"taskId,omitzero"`
	// TaskGoesOn marks a submission that is about that task, and not of its end.
	TaskGoesOn bool `json:"taskGoesOn,omitzero"`
	// StoppedTaskID is the background task that the tool ended.
	StoppedTaskID string `json:"stoppedTaskId,omitzero"`
	// RunningTaskIDs lists the background tasks at a Stop. It is nil if the host did not say.
	RunningTaskIDs *[]string `json:"runningTaskIds,omitzero"`
	// Continued marks a second Stop of one turn, which another hook had made go on.
	Continued bool `json:"continued,omitzero"`
	// Failure is the API error that ended the turn.
	Failure string `json:"failure,omitzero"`
	// At is when the server got the event.
	At time.Time `json:"-"`
}

// turnEvent returns the event as the turn machine takes it, unless it is of no use to that.
// A submission counts as typed text until the ledger finds its prompt.
func (h HookEvent) turnEvent() (event turns.Event, ok bool) {
	name := func(text string) string { return units.Head(text, maxHookNameBytes) }
	event = turns.Event{
		At: h.At, Session: name(h.SessionID), Turn: name(h.TurnID), Agent: name(h.AgentID), FromHost: h.FromHost,
		Tool: name(h.Tool), Task: name(h.TaskID), StoppedTask: name(h.StoppedTaskID),
		TaskGoesOn: h.TaskGoesOn, ToolFailed: h.Name == "PostToolUseFailure", Message: h.Message, Continued: h.Continued, Running: h.RunningTaskIDs,
	}
	switch {
	case h.Name == "StopFailure":
		event.Kind, event.Message = turns.Failed, units.Head(cmp.Or(h.Failure, "the host gave no detail"), maxFailureBytes)
	case h.Stopped:
		event.Kind = turns.Stopped
	case h.Name == "Interrupt":
		event.Kind = turns.Interrupted
	case h.Name == "PreToolUse":
		event.Kind = turns.ToolBegan
	case h.Name == "PostToolUse", h.Name == "PostToolUseFailure":
		event.Kind = turns.ToolEnded
	case h.Name == "PermissionRequest":
		event.Kind = turns.Asked
	case h.Name == "PermissionDecided":
		event.Kind = turns.Decided
	case h.Name != "" && h.Name != "UserPromptSubmit":
		return event, false
	case h.TaskID != "":
		event.Kind = turns.Notified
	default:
		event.Kind = turns.Typed
	}
	return event, true
}
