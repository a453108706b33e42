//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const (
	localSettings = ".claude/settings.local.json"
	printsArgs    = `printf '%s\n' "$@"; exit 7`
)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	u := newUser(t)
	for _, command := range strings.Fields("mcp serve quick config list logs init claude doctor open hook completion") {
		check.Mentions(t, u.run(command, "--help"), "exit 0", "Examples:")
	}
	check.Mentions(t, u.run("--version"), "exit 0", "v1.2.3")
	check.Mentions(t, u.run("completion", "bash"), "exit 0", "complete ")
}

func TestConfig(t *testing.T) {
	u := newUser(t).with("AIUI_ALLOW_ORIGIN=https://b.test,")
	check.Mentions(t, u.run("config", "--port", "0", "--allow-origin", "https://a.test"),
		`{"name":"aiui-claude-channel","channel":{"source":"aiui","mode":"two-way"},"server":{"allowOrigins":["https://a.test","https://b.test"]`, `"port":0`)
	check.Same(t, u.run("config", "--mcp", "--inbox", "--tag", "t").stdout, `{"mcpServers":{"aiui":{"command":"`+binary+`","args":["mcp","--inbox","--tag","t"]}}}`+"\n")
}

func TestInitKeepsEverythingElseAndChangesNothingTheSecondTime(t *testing.T) {
	u := newUser(t)
	check.OK(t, os.Mkdir(filepath.Join(u.home, "bin"), 0o700))
	check.OK(t, os.Symlink(binary, filepath.Join(u.home, "bin", "aiui-claude-channel")))
	u.write("shared.json", "\ufeff{\r\n\t\"z\": 1.50,\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\": \"<db>\"}\r\n\t}\r\n}\r\n")
	check.OK(t, os.Symlink("shared.json", u.path(".mcp.json")))
	u.write(localSettings, `{"permissions":{"allow":["Bash(ls)"]},"hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}`)
	mode := check.Must(os.Stat(u.path("shared.json"))).Mode()
	check.Same(t, u.run("init").code, 0)
	check.Same(t, u.read("shared.json"), "\ufeff{\r\n\t\"z\": 1.50,\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\": \"<db>\"},\r\n\t\t\"aiui\": {\r\n"+
		"\t\t\t\"command\": \"aiui-claude-channel\",\r\n\t\t\t\"args\": [\r\n\t\t\t\t\"mcp\"\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}\r\n")
	const hook = `{"hooks":[{"type":"command","command":"aiui-claude-channelhook","timeout":5}]}`
	settings := u.read(localSettings)
	check.Same(t, strings.Join(strings.Fields(settings), ""),
		`{"permissions":{"allow":["Bash(ls)","mcp__aiui__reply"]},"hooks":{"Stop":[{"hooks":[{"command":"saydone"}]},`+hook+`],"UserPromptSubmit":[`+hook+`]}}`)
	check.Mentions(t, u.run("init"), "exit 0", "already")
	check.Same(t, u.read(localSettings), settings)
	check.Same(t, check.Must(os.Stat(u.path("shared.json"))).Mode(), mode)
}

func TestInitMendsAProgramThatHasMovedAndItsHookRuns(t *testing.T) {
	u := newUser(t)
	u.write(".mcp.json", `{"mcpServers":{"aiui":{"command":"/gone/aiui-claude-channel","args":["mcp","--tag","mine"]}}}`)
	u.write(localSettings, `{"hooks":{"Stop":[{"hooks":[{"command":"/gone/aiui-claude-channel hook"}]}]}}`)
	u.run("init")
	check.Same(t, u.read(".mcp.json"), `{"mcpServers":{"aiui":{"command":"`+binary+`","args":["mcp","--tag","mine"]}}}`)
	var settings struct {
		Hooks struct {
			Stop []struct{ Hooks []struct{ Command string } }
		}
	}
	check.OK(t, json.Unmarshal([]byte(u.read(localSettings)), &settings))
	check.Same(t, len(settings.Hooks.Stop), 1)
	check.OK(t, exec.Command("sh", "-c", settings.Hooks.Stop[0].Hooks[0].Command+" --help").Run())
	check.Mentions(t, u.run("init"), "already")
}

func TestInitWritesNothingUnlessItCanEditBothFiles(t *testing.T) {
	u := newUser(t)
	for content, cause := range map[string]string{"{oops": "not valid JSON", "[]": "not a JSON object", `{"hooks":7}`: `"hooks" is not an object`, "\xff\xfe{\x00}\x00": "UTF-8"} {
		u.write(localSettings, content)
		check.Mentions(t, u.run("init"), "exit 1", localSettings, cause)
		check.Same(t, u.read(localSettings), content)
		check.Same(t, u.list("."), []string{".claude"})
	}
	u.write(localSettings, "")
	u.write(".mcp.json", `{"mcpServers":{"aiui":{"command":"npx","args":["other"]}}}`)
	check.Mentions(t, u.run("init"), "exit 1", "another program")
}

func TestClaudeAddsOnlyWhatIsMissingAndPassesTheRestThrough(t *testing.T) {
	u := newUser(t)
	check.Mentions(t, u.run("claude"), "exit 1", "not on the PATH")
	u.install("claude", printsArgs)
	got := u.run("claude", "--model", "x", "a trailing prompt")
	args := strings.Split(got.stdout, "\n")
	check.Same(t, got.code, 7)
	check.Same(t, args[:3], []string{"--dangerously-load-development-channels", "server:aiui", "--mcp-config"})
	check.Same(t, args[4], "--settings")
	check.Same(t, args[6:], []string{"--model", "x", "a trailing prompt", ""})
	check.Mentions(t, args[5], "UserPromptSubmit", "Stop", "mcp__aiui__reply")
	check.Same(t, u.list("."), nil)

	u.run("init")
	check.Same(t, u.run("claude", "--add-dir", "a", "--settings", `{"model":"m"}`, "prompt").stdout,
		"--add-dir\na\n--dangerously-load-development-channels\nserver:aiui\n--settings\n"+`{"model":"m","permissions":{"allow":["mcp__aiui__reply"]}}`+"\nprompt\n")
	u.write("mine.json", `{"env":{"KEY":"secret"}}`)
	check.Mentions(t, u.read(strings.Split(u.run("claude", "--settings=mine.json").stdout, "\n")[3]), "secret", "mcp__aiui__reply")

	plugged := u.in("with-plugin")
	plugged.write(localSettings, `{"enabledPlugins":{"aiui@aiui-claude-channel":true}}`)
	check.Same(t, plugged.run("claude").stdout,
		"--dangerously-load-development-channels\nplugin:aiui@aiui-claude-channel\n--settings\n"+`{"permissions":{"allow":["mcp__plugin_aiui_aiui__reply"]}}`+"\n")
}

func TestProgramFromGoRunIsKept(t *testing.T) {
	u := newUser(t)
	temporary := filepath.Join(u.in("go-build123/b001/exe").dir, "aiui-claude-channel")
	check.OK(t, exec.Command("cp", binary, temporary).Run())
	command := u.command("init")
	command.Path = temporary
	check.OK(t, command.Run())
	check.Mentions(t, u.read(".mcp.json"), u.cache("bin/aiui-claude-channel"))
	check.OK(t, exec.Command(u.cache("bin/aiui-claude-channel"), "--version").Run())
}
