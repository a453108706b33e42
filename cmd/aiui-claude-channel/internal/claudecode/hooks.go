package claudecode

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/jsonedit"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
)

const (
	hookTimeoutSeconds = 5
	// Under --approvals a permission hook waits for a person. The terminal's dialog shows meanwhile.
	permissionTimeoutSeconds = 24 * 60 * 60
)

// hook is one handler in Claude Code's settings. We write mcp_tool hooks, which need no
// process or shell. The first release wrote command hooks, which run `aiui-claude-channel hook`.
type hook struct {
	Type string `json:"type"`

	Server string         `json:"server,omitzero"`
	Tool   string         `json:"tool,omitzero"`
	Input  map[string]any `json:"input,omitzero"`

	Command string   `json:"command,omitzero"`
	Args    []string `json:"args,omitzero"`

	Timeout float64 `json:"timeout"`
}

type hookGroup struct {
	Hooks []hook `json:"hooks"`
}

// newHook returns the hook that reports an event to the named server.
func newHook(event, server string) hook {
	input := map[string]any{}
	for field, value := range hookinput.Template(event) {
		input[field] = value
	}
	h := hook{Type: "mcp_tool", Server: server, Tool: hookinput.Tool, Input: input, Timeout: hookTimeoutSeconds}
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

	works bool
	// current means that it is an mcp_tool hook with today's template.
	current bool
	// custom means that the user has built a longer command around ours, which is theirs to change.
	custom bool
}

// hooksIn finds our hooks for an event: those that call the named server, and those that run this program.
func hooksIn(settings settingsFile, event, server string) []foundHook {
	var found []foundHook
	var groups []struct {
		Hooks []any `json:"hooks"`
	}
	settings.Decode(&groups, "hooks", event)
	for i, group := range groups {
		for j := range group.Hooks {
			h := foundHook{file: settings.path, at: []string{"hooks", event, strconv.Itoa(i), "hooks", strconv.Itoa(j)}}
			if !settings.Decode(&h.hook, h.at...) {
				continue
			}
			program, custom := h.program()
			switch {
			case h.Server == server && h.Tool == hookinput.Tool:
				h.works = true
				h.current = reflect.DeepEqual(h.Input, newHook(event, server).Input)
			case program != "":
				h.works = custom || usable(program)
				h.custom = custom
			default:
				continue
			}
			found = append(found, h)
		}
	}
	return found
}

// program returns what a command hook runs if that is this program, under any path, and else "".
// custom is true if a shell would run more than that one word.
func (h hook) program() (program string, custom bool) {
	word, inShell := strings.CutSuffix(strings.TrimSpace(h.Command), " hook")
	switch {
	case slices.Equal(h.Args, []string{"hook"}):
		program = h.Command
	case inShell:
		program = strings.ReplaceAll(strings.Trim(word, `'"`), `'\''`, "'")
		quoted := len(word) > 1 && strings.ContainsAny(word[:1], `'"`) && word[0] == word[len(word)-1]
		custom = !quoted && strings.ContainsAny(word, " \t\n;&|")
	default:
		return "", false
	}
	self, _ := os.Executable() // without it, the name alone decides
	if !strings.Contains(filepath.Base(program), programName) && !sameFile(program, self) {
		return "", false
	}
	return program, custom
}

// sameAs reports whether Claude Code takes two hooks for one, and runs it once.
func (h hook) sameAs(other hook) bool {
	return h.Command == other.Command && slices.Equal(h.Args, other.Args) && reflect.DeepEqual(h.Input, other.Input)
}

// hookBeside returns the hook to add for an event, where others returns the hooks that run for each event.
// Beside hooks that cannot report a step's end, PreToolUse reports no step. It still carries a stop.
func hookBeside(event string, others func(event string) []foundHook) hook {
	today := newHook(event, serverName)
	if event == "PreToolUse" && !allCurrent(others, "PostToolUse", "PostToolUseFailure") {
		maps.DeleteFunc(today.Input, func(field string, _ any) bool {
			return field == "tool_use_id" || strings.HasPrefix(field, "tool_input")
		})
	}
	return today
}

func allCurrent(hooks func(event string) []foundHook, events ...string) bool {
	return !slices.ContainsFunc(events, func(event string) bool {
		return slices.ContainsFunc(hooks(event), func(h foundHook) bool { return !h.current })
	})
}

func addHook(settings *jsonedit.Document, event string, today hook) error {
	return settings.Append(hookGroup{[]hook{today}}, "hooks", event)
}

// upgradeHook makes a hook today's. Of one that is only outdated, it keeps the user's timeout and the like.
func upgradeHook(settings *jsonedit.Document, old foundHook, today hook) error {
	switch {
	case reflect.DeepEqual(old.Input, today.Input) || old.custom:
		return nil
	case old.Command == "":
		return settings.Set(today.Input, append(old.at, "input")...)
	default:
		return settings.Set(today, old.at...)
	}
}
