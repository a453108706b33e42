package claudecode

import (
	"os"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestABatchFilesArgumentsStayText(t *testing.T) {
	line, err := batchCommandLine(`C:\A B\claude.cmd`, []string{`say "a" & b`, `100%PATH%`, `C:\dir\`, `a\"b`, ""})
	check.OK(t, err)
	check.Same(t, line, `cmd.exe /d /e:on /v:off /s /c ""C:\A B\claude.cmd" "say ""a"" & b" "100%%cd:~,%PATH%%cd:~,%" "C:\dir\\" "a\\""b" """`)
	_, err = batchCommandLine("claude.cmd", []string{"two\nlines"})
	check.Mentions(t, err, "line break")
}

func TestABatchFileIsGivenFilesInPlaceOfJSON(t *testing.T) {
	t.Setenv("AIUI_CACHE", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	l := launcher{dir: t.TempDir(), program: programName, noInlineJSON: isBatchFile(`C:\npm\claude.CMD`)}
	args := check.Must(l.commandLine(parseArguments([]string{"--strict-mcp-config", "--settings", `{"model":"m"}`})))
	check.Same(t, []string{args[3], args[5]}, []string{"--mcp-config", "--settings"})
	check.Mentions(t, string(check.Must(os.ReadFile(args[4]))), `"command":"aiui-claude-channel"`)
	check.Mentions(t, string(check.Must(os.ReadFile(args[6]))), `"model":"m"`, "mcp_tool")
}
