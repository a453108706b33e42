package claudecode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/jsonedit"
)

const (
	serverName      = "aiui"
	pluginID        = "aiui@aiui-claude-channel"
	replyPermission = "mcp__aiui__reply"
	pluginReply     = "mcp__plugin_aiui_aiui__reply"
)

var hookEvents = []string{"UserPromptSubmit", "Stop"}

// Server is an entry of mcpServers.
type Server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// MCPConfig returns the content of a .mcp.json that runs program with flags.
func MCPConfig(program string, flags ...string) any {
	return map[string]any{"mcpServers": map[string]Server{serverName: {program, append([]string{"mcp"}, flags...)}}}
}

func (s Server) ours() bool { return len(s.Args) > 0 && s.Args[0] == "mcp" }

// Setup is what the settings that apply in a folder say about the channel.
type Setup struct {
	// Server is the entry named aiui, if there is one; ServerRuns, whether it is ours and its program exists.
	Server     *Server
	ServerRuns bool
	Plugin     bool
	// MissingHooks lists the events that have no working hook.
	MissingHooks  []string
	HooksDisabled bool
	ReplyAllowed  bool
	// Unreadable has an error for each file that is there and cannot be parsed.
	Unreadable []error
}

// Inspect reads the user's and the project's settings.
func Inspect(dir string) Setup {
	setup := Setup{MissingHooks: slices.Clone(hookEvents)}
	read := func(path string) *jsonedit.Document {
		document, err := readDocument(path)
		if err != nil {
			setup.Unreadable = append(setup.Unreadable, err)
			document, _ = jsonedit.Parse(nil)
		}
		return document
	}
	home, _ := os.UserHomeDir()
	configDir := os.Getenv("CLAUDE_CONFIG_DIR")
	state := read(filepath.Join(cmp.Or(configDir, home), ".claude.json"))
	var server Server
	if state.Decode(&server, "projects", filepath.ToSlash(dir), "mcpServers", serverName) ||
		read(mcpPath(dir)).Decode(&server, "mcpServers", serverName) || state.Decode(&server, "mcpServers", serverName) {
		setup.Server, setup.ServerRuns = &server, server.ours() && usable(server.Command)
	}
	userSettings := filepath.Join(cmp.Or(configDir, filepath.Join(home, ".claude")), "settings.json")
	for _, path := range []string{userSettings, filepath.Join(dir, ".claude", "settings.json"), localSettingsPath(dir)} {
		settings := read(path)
		settings.Decode(&setup.Plugin, "enabledPlugins", pluginID)
		settings.Decode(&setup.HooksDisabled, "disableAllHooks")
		setup.ReplyAllowed = setup.ReplyAllowed || allows(settings, replyPermission) || allows(settings, pluginReply)
		setup.MissingHooks = slices.DeleteFunc(setup.MissingHooks, func(event string) bool {
			path, program := findHook(settings, event)
			return path != nil && usable(program)
		})
	}
	if setup.Plugin {
		setup.MissingHooks = nil
	}
	return setup
}

// usable gives a command with variables in it the benefit of the doubt.
func usable(program string) bool { return strings.ContainsAny(program, "$~") || runnable(program) }

func mcpPath(dir string) string { return filepath.Join(dir, ".mcp.json") }
func localSettingsPath(dir string) string {
	return filepath.Join(dir, ".claude", "settings.local.json")
}

func readDocument(path string) (*jsonedit.Document, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	document, err := jsonedit.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return document, nil
}

// findHook returns where our hook's command is for an event, if anywhere, and the program that it runs.
func findHook(settings *jsonedit.Document, event string) (path []string, program string) {
	var groups []struct {
		Hooks []struct {
			Command string `json:"command"`
		} `json:"hooks"`
	}
	settings.Decode(&groups, "hooks", event)
	for i, group := range groups {
		for j, hook := range group.Hooks {
			if program, ours := hookProgram(hook.Command); ours {
				return []string{"hooks", event, strconv.Itoa(i), "hooks", strconv.Itoa(j), "command"}, program
			}
		}
	}
	return nil, ""
}

// addHooks adds the hook to each event, or mends one whose program has gone.
func addHooks(settings *jsonedit.Document, program string, events []string) (err error) {
	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	for _, event := range events {
		switch path, existing := findHook(settings, event); {
		case path == nil:
			err = settings.Append(map[string][]hook{"hooks": {{"command", hookCommand(program), 5}}}, "hooks", event)
		case !usable(existing):
			err = settings.Set(hookCommand(program), path...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func allows(settings *jsonedit.Document, permission string) bool {
	var allowed []any
	settings.Decode(&allowed, "permissions", "allow")
	return slices.Contains(allowed, any(permission))
}

func allow(settings *jsonedit.Document, permission string) error {
	if allows(settings, permission) {
		return nil
	}
	return settings.Append(permission, "permissions", "allow")
}
