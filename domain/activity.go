package domain

// ActivityState is what the Claude Code session is doing, as far as its hooks tell.
type ActivityState string

// The states.
const (
	// ActivityUnknown means that no hook of this session has reported yet.
	ActivityUnknown ActivityState = "unknown"
	ActivityIdle    ActivityState = "idle"
	ActivityWorking ActivityState = "working"
	// ActivityWaiting means that a dialog in the terminal waits for a permission or an answer.
	ActivityWaiting ActivityState = "waiting"
)

// Activity is what Claude is doing. It names a tool, if one is known, and never the tool's input.
type Activity struct {
	State ActivityState `json:"state"`
	Tool  string        `json:"tool,omitzero"`
}

// String completes the sentence "Claude is …".
func (a Activity) String() string {
	switch {
	case a.State == ActivityWaiting && a.Tool == QuestionTool:
		return "waiting for an answer in its terminal"
	case a.State == ActivityWaiting && a.Tool != "":
		return "waiting for permission to use " + a.Tool + " in its terminal"
	case a.State == ActivityWaiting:
		return "waiting for a permission or an answer in its terminal"
	case a.State == ActivityWorking && a.Tool != "":
		return "working, with " + a.Tool
	case a.State == ActivityWorking, a.State == ActivityIdle:
		return string(a.State)
	}
	return "not reporting what it does"
}
