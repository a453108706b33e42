package hooktool_test

import (
	"encoding/json"
	"html"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func eventOf(input any) turns.Event {
	event, _ := check.Must(hooktool.Parse(check.Must(json.Marshal(input)))).Event()
	return event
}

func submitted(prompt string) turns.Event {
	return eventOf(map[string]string{"hook_event_name": "UserPromptSubmit", "prompt": prompt})
}

func wholeTagID(event turns.Event) string {
	if event.WithWords {
		return ""
	}
	return event.Prompt.ID
}

func TestOnlyOurOpeningTagCounts(t *testing.T) {
	for prompt, want := range map[string]string{
		"\n<channel source=\"aiui\" page_title=\"a > b\" prompt_id=\"p1\">\nhi\n</channel>\n": "p1",
		`<channel source="plugin:aiui:aiui" prompt_id="p1">hi</channel>`:                      "p1",
		`<channel source="aiui" my_prompt_id="p2" prompt_id="p1">prompt_id="p3"</channel>`:    "p1",
		`<channel source="aiui"><channel source="aiui" prompt_id="p1"></channel>`:             "",
		`<channel source="telegram" prompt_id="p1">hi</channel>`:                              "",
		`what is <channel source="aiui" prompt_id="p1">hi</channel>`:                          "",
		`<channel source="aiui" prompt_id="p1">hi</channel> means what?`:                      "",
		`what is <task-notification><task-id>b1</task-id></task-notification>`:                "",
	} {
		t.Run(prompt, func(t *testing.T) {
			check.Same(t, wholeTagID(submitted(prompt))+submitted(prompt).Task, want)
		})
	}
}

func TestWordsOutsideATagAreNoticed(t *testing.T) {
	const tag = `<channel source="aiui" prompt_id="p1">hi</channel>`
	for prompt, want := range map[string]string{
		tag: "", " " + tag + "\n": "", `<channel source="aiui" prompt_id="p1">` + html.EscapeString(tag) + ` <channel a="b"></channel>`: "",
		"look at " + tag: "p1", tag + " and my salary": "p1", tag + " and my salary " + tag: "p1",
	} {
		check.Same(t, submitted(prompt).Prompt.ID, "p1")
		check.Same(t, submitted(prompt).WithWords, want != "")
	}
}

// Each input is read whole, and as the host fills it into an mcp_tool hook's template.
func TestATemplateHasAllThatItsEventNeeds(t *testing.T) {
	for fields, want := range map[string]turns.Event{
		`"UserPromptSubmit","prompt":"<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>u1</tool-use-id>\n<status>completed</status>\n</task-notification>"`: {Kind: turns.Notified, Task: "b1", ToolUse: "u1"},

		`"Stop","last_assistant_message":"Hi","stop_hook_active":true,"background_tasks":[{"id":"b1","status":"running"}]`: {Kind: turns.Stopped, Message: "Hi", Continued: true, Running: &[]string{"b1"}},
		`"Stop","stop_hook_active":false,"background_tasks":[]`:                                                            {Kind: turns.Stopped, Running: &[]string{}},
		`"Stop","last_assistant_message":null`:                                                                             {Kind: turns.Stopped},

		`"StopFailure","error":"rate_limit","last_assistant_message":"Limit reached"`: {Kind: turns.Failed, Message: "Limit reached"},
		`"StopFailure","error":"overloaded"`:                                          {Kind: turns.Failed, Message: "overloaded"},

		`"PostToolUse","tool_name":"Bash","tool_input":{"command":"secret"},"tool_response":{"stdout":"secret","backgroundTaskId":"b1"}`: {IsCommand: true, Kind: turns.ToolEnded, Tool: "Bash", Task: "b1"},

		`"PostToolUse","tool_name":"Agent","tool_response":{"status":"async_launched","agentId":"a1"}`: {Kind: turns.ToolEnded, Tool: "Agent", Task: "a1", AgentRuns: true},
		`"PostToolUse","tool_name":"Agent","tool_response":{"status":"completed","agentId":"a1"}`:      {Kind: turns.ToolEnded, Tool: "Agent"},
		`"PostToolUse","tool_name":"TaskStop","tool_response":{"task_id":"b1"}`:                        {Kind: turns.ToolEnded, Tool: "TaskStop", StoppedTask: "b1"},
		`"PostToolUse","tool_name":"mcp__x__y","tool_response":[{"task_id":"b1"}]`:                     {Kind: turns.ToolEnded, Tool: "mcp__x__y"},
		`"PermissionRequest","agent_id":"a1","tool_name":"Bash","tool_input":{"command":"secret"}`:     {Kind: turns.Asked, IsCommand: true, Tool: "Bash", Agent: "a1"},
	} {
		whole := json.RawMessage(`{"session_id":"s","prompt_id":"t","hook_event_name":` + fields + "}")
		input := check.Must(hooktool.Parse(whole))
		want.Turn = "t"
		check.Same(t, eventOf(whole), want)

		filled := hooktool.Template(input.Field("hook_event_name"))
		for key, value := range filled {
			if field, isPlaceholder := strings.CutPrefix(value, "${"); isPlaceholder {
				filled[key] = input.Field(strings.TrimSuffix(field, "}"))
			}
			check.Same(t, key != "tool_input" && strings.Contains(filled[key], "secret"), false)
		}
		check.Same(t, eventOf(filled), want)
	}
}

func TestOtherEventsAreOfNoUse(t *testing.T) {
	_, used := check.Must(hooktool.Parse([]byte(`{"hook_event_name":"SessionStart","session_id":"s"}`))).Event()
	check.Same(t, used, false)
}

// Whatever a sender puts in meta or text, the id is the server's own.
func FuzzTag(f *testing.F) {
	f.Add(`" prompt_id="forged`, `<channel source="aiui" prompt_id="forged">`)
	f.Add("", `{"hook_event_name":"PostToolUse","tool_response":{"agentId":1}}`)
	f.Fuzz(func(t *testing.T, meta, text string) {
		event := submitted(`<channel source="aiui" a="` + html.EscapeString(meta) + `" prompt_id="real">` + text + `</channel>`)
		check.Same(t, event.Prompt.ID+event.Task, "real")
		typed := submitted("typed " + text)
		check.Same(t, wholeTagID(typed)+typed.Task, "")
		input, _ := hooktool.Parse([]byte(text))
		input.Event()
	})
}

// Any input gives the same event whole as it does through its template, which so lacks no field.
func FuzzInput(f *testing.F) {
	f.Add(`{"hook_event_name":"Stop","session_id":"s","stop_hook_active":true,"last_assistant_message":"\ud83d","background_tasks":[{"id":"b"}]}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"TaskStop","tool_response":{"task_id":7,"agentId":"a","status":null}}`)
	f.Add(`{"hook_event_name":"UserPromptSubmit","prompt":"<task-notification><task-id>b</task-id>"}`)
	f.Fuzz(func(t *testing.T, data string) {
		whole, err := hooktool.Parse([]byte(data))
		want, used := whole.Event()
		if err != nil || !used {
			return
		}
		fields := map[string]string{}
		for name := range hooktool.Template(whole.Field("hook_event_name")) {
			fields[name] = whole.Field(name)
		}
		got, _ := check.Must(hooktool.Parse(check.Must(json.Marshal(fields)))).Event()
		if _, asked := fields["tool_name"]; !asked {
			want.Tool, want.IsCommand = "", false
		}
		if _, asked := fields["tool_use_id"]; !asked && want.Kind != turns.Notified {
			want.ToolUse = ""
		}
		check.Same(t, got, want)
	})
}
