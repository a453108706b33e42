package claudecode

import (
	"maps"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
)

const serverName = "aiui"

// Server is an entry of mcpServers.
type Server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Other holds the entry's other fields, such as env.
	Other map[string]any `json:",embed"`
	// File is where the entry was read from.
	File string `json:"-"`
}

func newServer(program string, flags []string) Server {
	return Server{Command: program, Args: append([]string{"mcp"}, flags...)}
}

// MCPConfig returns the content of a .mcp.json that runs program with flags.
func MCPConfig(program string, flags ...string) any { return newServer(program, flags).config() }

func (s Server) config() any {
	return map[string]any{"mcpServers": map[string]Server{serverName: s}}
}

// serverIn returns the entry named aiui in a file's mcpServers, or nil.
func serverIn(file settingsFile) *Server {
	server := Server{File: file.path}
	if !file.Decode(&server, "mcpServers", serverName) {
		return nil
	}
	return &server
}

// Runs reports whether the entry is this program's, and the program exists.
func (s Server) Runs() bool { return s.ours() && usable(s.Command) }

// Inbox reports whether the server pushes nothing, and so needs no channel.
func (s Server) Inbox() bool { return hasSwitch(s.Args, "inbox") }

func (s Server) ours() bool { return len(s.Args) > 0 && s.Args[0] == "mcp" }

// harmless reports whether the entry asks for nothing that needs the user's approval.
func (s Server) harmless(program string) bool {
	other := maps.Clone(s.Other)
	delete(other, "type")
	environment, _ := other["env"].(map[string]any)
	if len(environment) == 0 { // as `claude mcp add` writes it
		delete(other, "env")
	}
	sameProgram := s.Command == program || s.Command == programName
	return sameProgram && len(other) == 0 && len(s.Args) == 1+len(harmlessFlags(s.Args))
}

// permissions lists the tools that a session with this server must be free to call.
func (s Server) permissions() []string {
	if s.Inbox() {
		return []string{"mcp__aiui__reply", "mcp__aiui__inbox"}
	}
	return []string{"mcp__aiui__reply"}
}

func allowedIn(settings *jsonedit.Document) []any {
	var allowed []any
	settings.Decode(&allowed, "permissions", "allow")
	return allowed
}

func allow(settings *jsonedit.Document, permissions []string) error {
	for _, permission := range permissions {
		if slices.Contains(allowedIn(settings), any(permission)) {
			continue
		}
		err := settings.Append(permission, "permissions", "allow")
		if err != nil {
			return err
		}
	}
	return nil
}
