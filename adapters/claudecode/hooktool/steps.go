package hooktool

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/relaytool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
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
		return ledger.ToolUse{}
	}
	use := ledger.ToolUse{IsStep: true}
	switch {
	case event.Kind == turns.ToolBegan:
		use.Summary = p.summary(event.Tool, input)
	case event.Kind == turns.ToolEnded && !event.ToolFailed:
		use.Changes = p.changes(event.Tool, input)
	}
	return use
}

func (p project) summary(tool string, input Input) string {
	switch tool {
	case "Read", "Edit", "MultiEdit", "Write", "NotebookEdit":
		if path := cmp.Or(input.Field("tool_input.file_path"), input.Field("tool_input.notebook_path")); path != "" {
			return p.place(path).Path
		}
	case "Bash":
		return cmp.Or(strings.TrimSpace(input.Field("tool_input.description")), programOf(input.Field("tool_input.command")))
	}
	return ""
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
