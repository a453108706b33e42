package claudecode

import (
	"os"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/batchfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestABatchFileIsGivenFilesInPlaceOfJSON(t *testing.T) {
	t.Setenv("AIUI_CACHE", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	l := launcher{dir: t.TempDir(), program: programName, noInlineJSON: batchfile.Is(`C:\npm\claude.CMD`)}
	args, _, err := l.commandLine(parseArguments([]string{"--strict-mcp-config", "--settings", `{"model":"m"}`}))
	check.OK(t, err)
	check.Same(t, []string{args[3], args[5]}, []string{"--mcp-config", "--settings"})
	check.Mentions(t, string(check.Must(os.ReadFile(args[4]))), `"command":"aiui-claude-channel"`)
	check.Mentions(t, string(check.Must(os.ReadFile(args[6]))), `"model":"m"`, "mcp_tool")
}
