package claudecode

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
)

const (
	hookTimeoutSeconds = 5
	// Under --approvals a permission hook waits for a person. The terminal's dialog shows meanwhile.
	permissionTimeoutSeconds = 24 * 60 * 60
)

// hook is one handler in Claude Code's settings. We write mcp_tool hooks, which need no process or shell.
type hook struct {
	Type string `json:"type"`

	Server string         `json:"server,omitzero"`
	Tool   string         `json:"tool,omitzero"`
	Input  map[string]any `json:"input,omitzero"`

	Timeout float64 `json:"timeout"`
}

type hookGroup struct {
	Hooks []hook `json:"hooks"`
}

// newHook returns the hook that reports an event to the named server.
func newHook(event, server string) hook {
	input := map[string]any{}
	for field, value := range hooktool.Template(event) {
		input[field] = value
	}
	h := hook{Type: "mcp_tool", Server: server, Tool: hooktool.Name, Input: input, Timeout: hookTimeoutSeconds}
	if event == "PermissionRequest" {
		h.Timeout = permissionTimeoutSeconds
	}
	return h
}

// foundHook is a hook of ours in a settings file.
type foundHook struct {
	hook
	file string
	at   []string // its path in the file's JSON
	// current means that it has today's template.
	current bool
}

// hookPaths returns where in a file's JSON the hooks for an event are.
func hookPaths(settings settingsFile, event string) (paths [][]string) {
	var groups []struct {
		Hooks []any `json:"hooks"`
	}
	settings.Decode(&groups, "hooks", event)
	for i, group := range groups {
		for j := range group.Hooks {
			paths = append(paths, []string{"hooks", event, strconv.Itoa(i), "hooks", strconv.Itoa(j)})
		}
	}
	return paths
}

// hooksIn finds the hooks that report an event to the named server.
func hooksIn(settings settingsFile, event, server string) (found []foundHook) {
	for _, at := range hookPaths(settings, event) {
		h := foundHook{file: settings.path, at: at}
		if settings.Decode(&h.hook, at...) && h.Server == server && h.Tool == hooktool.Name {
			h.current = reflect.DeepEqual(h.Input, newHook(event, server).Input)
			found = append(found, h)
		}
	}
	return found
}

// hookBeside returns the hook to add for an event. others returns the hooks that are installed already.
// If those cannot report a step's end, PreToolUse must not report its start, and so only carries stops.
func hookBeside(event string, others func(event string) []foundHook) hook {
	today := newHook(event, serverName)
	if event == "PreToolUse" && !allNameTheirStep(others, "PostToolUse", "PostToolUseFailure") {
		maps.DeleteFunc(today.Input, func(field string, _ any) bool {
			return field == "tool_use_id" || strings.HasPrefix(field, "tool_input")
		})
	}
	return today
}

func allNameTheirStep(hooks func(event string) []foundHook, events ...string) bool {
	return !slices.ContainsFunc(events, func(event string) bool {
		return slices.ContainsFunc(hooks(event), func(h foundHook) bool { return h.Input["tool_use_id"] == nil })
	})
}

func addHook(settings *jsonedit.Document, event string, today hook) error {
	return settings.Append(hookGroup{[]hook{today}}, "hooks", event)
}
