package hooktool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Interrupt is an event that only newer hosts have. The others warn of it in their settings, and ignore it in a plugin.
const Interrupt = "Interrupt"

// Events lists the events to install hooks for, on any host.
func Events() []string {
	return []string{"UserPromptSubmit", "Stop", "StopFailure", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "PreToolUse"}
}

// Template returns the "input" of an event's mcp_tool hook. Of a tool's output it names only task ids and answers:
// the whole can hold a file of any size. A tool's input is for approvals.
func Template(event string) map[string]string {
	fields := []string{"session_id", "prompt_id", "agent_id"}
	switch event {
	case "UserPromptSubmit":
		fields = append(fields, "prompt")
	case "Stop":
		fields = append(fields, "last_assistant_message", "stop_hook_active", "background_tasks")
	case "StopFailure":
		fields = append(fields, "last_assistant_message", "error")
	case "PermissionRequest":
		fields = append(fields, "tool_name", "tool_input", "permission_suggestions")
	case "PreToolUse":
		fields = append(fields, "tool_name", "tool_use_id", "tool_input.file_path", "tool_input.notebook_path", "tool_input.description", "tool_input.command")
	case "PostToolUse":
		fields = append(fields, "tool_name", "tool_use_id", "tool_input", "duration_ms",
			"tool_response.backgroundTaskId", "tool_response.agentId", "tool_response.status", "tool_response.task_id", "tool_response.taskId", "tool_response.answers")
	case "PostToolUseFailure":
		fields = append(fields, "tool_name", "tool_use_id", "tool_input", "duration_ms")
	case Interrupt:
		fields = append(fields, "reason")
	}
	template := map[string]string{"hook_event_name": event}
	for _, field := range fields {
		template[field] = "${" + field + "}"
	}
	return template
}

// Input is a hook's input.
type Input map[string]jsontext.Value

// Parse reads a hook's input, which is a JSON object.
func Parse(data []byte) (input Input, err error) {
	err = domain.DecodeJSON(data, &input)
	return input, err
}

// Field returns a field as an mcp_tool hook would get it: a string's text, any
// other value's JSON, or "" if it is absent. A dot in the name leads into an object.
func (in Input) Field(name string) string {
	value, found := in[name]
	if outer, inner, nested := strings.Cut(name, "."); nested && !found {
		return in.Object(outer).Field(inner)
	}
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // half a surrogate pair is replaced
		return string(text)
	case 'n':
		return ""
	}
	return string(value)
}

// Object returns a field that is an object, or a string that spells one. Anything else has no fields.
func (in Input) Object(name string) Input {
	object, _ := Parse([]byte(in.Field(name)))
	return object
}

const (
	maxNameBytes    = 128
	maxFailureBytes = 2 << 10
)

var kinds = map[string]turns.Kind{
	"UserPromptSubmit": turns.Typed, "Stop": turns.Stopped, "StopFailure": turns.Failed, Interrupt: turns.Interrupted,
	"PreToolUse": turns.ToolBegan, "PermissionRequest": turns.Asked, "PostToolUse": turns.ToolEnded, "PostToolUseFailure": turns.ToolEnded,
}

// Event returns what the server needs to know, and false for an event that it has no use for.
func (in Input) Event() (turns.Event, bool) {
	name := in.Field("hook_event_name")
	kind, used := kinds[name]
	event := turns.Event{Kind: kind, Turn: in.name("prompt_id"), Agent: in.name("agent_id"), Tool: in.name("tool_name"), ToolUse: in.name("tool_use_id")}
	event.IsCommand = slices.Contains([]string{"Bash", "PowerShell", "Monitor"}, event.Tool)
	switch name {
	case "UserPromptSubmit":
		readSubmission(&event, strings.TrimSpace(in.Field("prompt")))
	case "Stop":
		event.Message, event.Continued = in.Field("last_assistant_message"), in.Field("stop_hook_active") == "true"
		event.Running, event.AgentRuns = readTasks(in.Field("background_tasks"))
	case "StopFailure":
		event.Message = units.Head(cmp.Or(in.Field("last_assistant_message"), in.Field("error"), "the host gave no detail"), maxFailureBytes)
	case "PostToolUseFailure":
		event.ToolFailed = true
	case "PostToolUse":
		event.Task = in.name("tool_response.backgroundTaskId")
		// A subagent that ran in the foreground has an id too.
		if event.Task == "" && in.Field("tool_response.status") != "completed" {
			event.Task = in.name("tool_response.agentId")
		}
		switch event.Tool {
		case "TaskStop":
			event.StoppedTask = in.name("tool_response.task_id")
		case "Monitor", "Workflow": // the tools of the to-do list give a taskId too
			event.Task = cmp.Or(in.name("tool_response.taskId"), event.Task)
		}
		event.AgentRuns = event.Task != "" && !event.IsCommand
	}
	return event, used
}

// name returns a field that the server keeps, cut to a length that no real one has.
func (in Input) name(field string) string { return units.Head(in.Field(field), maxNameBytes) }

// readTasks returns the ids of the background tasks, and whether any is more than a command.
func readTasks(list string) (_ *[]string, hasAgent bool) {
	var tasks []struct {
		ID   string `json:"id"`
		Type string `json:"type"`
	}
	if domain.DecodeJSON([]byte(list), &tasks) != nil {
		return nil, false
	}
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = task.ID
		hasAgent = hasAgent || strings.Contains(task.Type, "agent") || strings.Contains(task.Type, "workflow") || strings.Contains(task.Type, "teammate")
	}
	return &ids, hasAgent
}
