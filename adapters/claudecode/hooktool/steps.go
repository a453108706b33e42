package hooktool

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/relaytool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
)

// ownTool returns the name of one of this server's tools, and false for any other.
func ownTool(tool string) (string, bool) {
	if name, found := strings.CutPrefix(tool, "mcp__aiui__"); found {
		return name, true
	}
	return strings.CutPrefix(tool, "mcp__plugin_aiui_aiui__")
}

// isRelayCall reports whether a tool is the one that the relay calls, in and out of turns.
func isRelayCall(tool string) bool {
	name, own := ownTool(tool)
	return own && name == relaytool.Name
}

// toolUse reads what an event tells of a step. Our own tools are none.
func (p project) toolUse(event turns.Event, input Input) ledger.ToolUse {
	if _, own := ownTool(event.Tool); own || event.ToolUse == "" {
		return ledger.ToolUse{Denied: event.Kind == turns.Interrupted && input.Field("reason") == "permission_denied"}
	}
	if event.Kind == turns.ToolBegan {
		return ledger.ToolUse{IsStep: true, Summary: p.summary(event.Tool, input), File: editedFile(event.Tool, input)}
	}
	took, _ := time.ParseDuration(input.Field("duration_ms") + "ms")
	var answers map[string]string
	_ = domain.DecodeJSON([]byte(input.Field("tool_response.answers")), &answers) // only a question has any
	return ledger.ToolUse{IsStep: true, Took: took, Answers: questionsOf(event, input).With(answers)}
}

// editedFile returns the path of the file that a tool edits, or "".
func editedFile(tool string, input Input) string {
	if !slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit"}, tool) {
		return ""
	}
	return cmp.Or(input.Field("tool_input.file_path"), input.Field("tool_input.notebook_path"))
}

// shortPath returns a path from the project's folder, unless it lies outside.
func (p project) shortPath(path string) string {
	if inner, inside := realpath.Within(p.dir, path); inside {
		return inner
	}
	inner, _ := realpath.Within(realpath.Resolve(p.dir), realpath.Resolve(path))
	return cmp.Or(inner, path)
}

func (p project) summary(tool string, input Input) string {
	switch tool {
	case "Read":
		return p.shortPath(input.Field("tool_input.file_path"))
	case "Bash":
		return cmp.Or(strings.TrimSpace(input.Field("tool_input.description")), programOf(input.Field("tool_input.command")))
	}
	return p.shortPath(editedFile(tool, input))
}

var commandStart = sync.OnceValue(func() *regexp.Regexp {
	// A value may be quoted, or escaped, or a substitution with nothing nested in it.
	const assignment = `[A-Za-z_]\w*\+?=(?:'[^']*'|"(?:[^"\\$` + "`" + `]|\\.|\$\{?\w)*"|\\.|\$\([^()'"\\]*\)|\$\w|[^\s'"\\$;&|()<>` + "`" + `])*`
	return regexp.MustCompile(`(?s)^[\s(]*(?:` + assignment + `(?:\s|\\\n|;|&&)+)*([\w./~@+-]+)(?:$|[\s;&|)<>])`)
})

// programOf returns the name of the program that a command line runs first. It returns
// "" for a line that it cannot follow, rather than a word that may be part of a secret.
func programOf(command string) string {
	match := commandStart().FindStringSubmatch(command)
	if match == nil {
		return ""
	}
	return path.Base(match[1])
}
