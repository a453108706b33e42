package claudecode

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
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

func rulesIn(settings *jsonedit.Document, list string) (rules []any) {
	settings.Decode(&rules, "permissions", list)
	return rules
}

// permit gives a session the tools that its server needs. Under --approvals it also keeps Claude
// from reading the keys and the pairing links, with which it could approve its own requests.
func permit(settings *jsonedit.Document, server Server) error {
	if err := addRules(settings, "allow", server.permissions()...); err != nil || !hasSwitch(server.Args, "approvals") {
		return err
	}
	rules, err := keyRules()
	if err != nil {
		return err
	}
	return addRules(settings, "deny", rules...)
}

func keyRules() (rules []string, err error) {
	cache, err := cachedir.Path()
	if err != nil {
		return nil, err
	}
	for _, folder := range []string{"keys", "pairing"} {
		rules = append(rules, "Read("+hooktool.FolderPattern(filepath.Join(cache, folder))+")")
	}
	return rules, nil
}

// addRules adds permissions to the list "allow" or "deny".
func addRules(settings *jsonedit.Document, list string, permissions ...string) error {
	for _, permission := range permissions {
		if slices.Contains(rulesIn(settings, list), any(permission)) {
			continue
		}
		err := settings.Append(permission, "permissions", list)
		if err != nil {
			return err
		}
	}
	return nil
}
