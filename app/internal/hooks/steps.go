package hooks

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
)

// toolUse reads what an event tells of a step. Our own tools are none.
func (p Project) toolUse(event domain.HookEvent, input hookinput.Input) domain.ToolUse {
	if strings.HasPrefix(event.Tool, "mcp__aiui__") || strings.HasPrefix(event.Tool, "mcp__plugin_aiui_aiui__") {
		return domain.ToolUse{}
	}
	use := domain.ToolUse{ID: input.Field("tool_use_id")}
	switch {
	case use.ID == "":
	case event.Name == "PreToolUse":
		use.Summary, use.RanCommand = p.summary(event.Tool, input), slices.Contains([]string{"Bash", "PowerShell", "Monitor"}, event.Tool)
	case event.Name == "PostToolUse":
		use.Changes = p.changes(event.Tool, input)
	}
	return use
}

func (p Project) summary(tool string, input hookinput.Input) string {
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
