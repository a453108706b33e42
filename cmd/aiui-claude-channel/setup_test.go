//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const localSettings = ".claude/settings.local.json"

// onPath puts the program on the user's PATH.
func (u user) onPath() user {
	check.OK(u.t, os.MkdirAll(filepath.Join(u.home, "bin"), 0o700))
	check.OK(u.t, os.Symlink(binary, filepath.Join(u.home, "bin", "aiui-claude-channel")))
	return u
}

// released returns a file as the first release's init wrote it.
func released(name string) string {
	return string(check.Must(os.ReadFile(filepath.Join("testdata", "released-init", name))))
}

func (u user) writeReleasedSetup() {
	u.write(".mcp.json", released("mcp.json"))
	u.write(localSettings, released("settings.local.json"))
}

type hostSettings struct {
	Hooks map[string][]struct {
		Hooks []struct {
			Type, Server, Tool string
			Input              map[string]string
		}
	}
	Permissions    struct{ Allow, Deny []string }
	EnabledPlugins map[string]bool
}

func parseSettings(t *testing.T, text string) (settings hostSettings) {
	check.OK(t, json.Unmarshal([]byte(text), &settings))
	return settings
}

// events names an event for each mcp_tool hook, and checks that the hook is today's.
func (s hostSettings) events(t *testing.T) (events []string) {
	for _, event := range hooktool.Events() {
		for _, group := range s.Hooks[event] {
			for _, hook := range group.Hooks {
				if hook.Type == "mcp_tool" {
					check.Same(t, []string{hook.Server, hook.Tool}, []string{"aiui", "hook"})
					check.Same(t, hook.Input, hooktool.Template(event))
					events = append(events, event)
				}
			}
		}
	}
	return events
}

type serverEntry struct {
	Command string
	Args    []string
	Env     map[string]string
}

func parseServer(t *testing.T, text string) serverEntry {
	var config struct{ MCPServers map[string]serverEntry }
	check.OK(t, json.Unmarshal([]byte(text), &config))
	return config.MCPServers["aiui"]
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	u := newUser(t)
	for _, command := range strings.Fields("mcp serve quick config list logs init claude run watch webhook doctor open history stop proxy voice completion") {
		help := u.run(command, "--help")
		check.Mentions(t, help, "exit 0", "Examples:", "--help  ") // pflag 1.1.0 prints --help[=true|false]
	}
	check.Mentions(t, u.run("--version"), "exit 0", "v1.2.3")
	check.Mentions(t, u.run("completion", "bash"), "exit 0", "complete ")
}

func TestConfig(t *testing.T) {
	u := newUser(t).with("AIUI_ALLOW_ORIGIN=https://b.test,")
	check.Mentions(t, u.run("config", "--port", "0", "--allow-origin", "https://a.test"),
		`{"name":"aiui-claude-channel","channel":{"source":"aiui","mode":"two-way"},"server":{`, `"allowOrigins":["https://a.test","https://b.test"]`, `"port":0`)
	check.Mentions(t, u.run("config", "--no-history"), `"history":false`)
	check.Same(t, u.run("config", "--mcp", "--inbox", "--tag", "t").stdout, `{"mcpServers":{"aiui":{"command":"`+binary+`","args":["mcp","--inbox","--tag","t"]}}}`+"\n")
}

func TestInitKeepsEverythingElseAndChangesNothingTheSecondTime(t *testing.T) {
	u := newUser(t).onPath()
	u.write("shared.json", "\ufeff{\r\n\t\"z\": 1.50,\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\": \"<db>\"}\r\n\t}\r\n}\r\n")
	check.OK(t, os.Symlink("shared.json", u.path(".mcp.json")))
	u.write(localSettings, `{"permissions":{"allow":["Bash(ls)"]},"hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}`)
	mode := check.Must(os.Stat(u.path("shared.json"))).Mode()
	check.Same(t, u.run("init").code, 0)
	check.Same(t, u.read("shared.json"), "\ufeff{\r\n\t\"z\": 1.50,\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\": \"<db>\"},\r\n\t\t\"aiui\": {\r\n"+
		"\t\t\t\"command\": \"aiui-claude-channel\",\r\n\t\t\t\"args\": [\r\n\t\t\t\t\"mcp\"\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}\r\n")
	settings := u.read(localSettings)
	check.Mentions(t, strings.Join(strings.Fields(settings), ""),
		`{"permissions":{"allow":["Bash(ls)","mcp__aiui__reply"]},"hooks":{"Stop":[{"hooks":[{"command":"saydone"}]},{"hooks":[{"type":"mcp_tool"`)
	check.Same(t, parseSettings(t, settings).events(t), hooktool.Events())
	check.Mentions(t, u.run("init"), "exit 0", "already")
	check.Same(t, u.read(localSettings), settings)
	check.Same(t, check.Must(os.Stat(u.path("shared.json"))).Mode(), mode)
}

func TestInitMendsAProgramThatHasMoved(t *testing.T) {
	u := newUser(t)
	u.write(".mcp.json", `{"mcpServers":{"aiui":{"command":"/gone/aiui-claude-channel","args":["mcp","--tag","mine"]}}}`)
	u.write(localSettings, `{"hooks":{"Stop":[{"hooks":[{"command":"'/gone away/aiui-claude-channel' hook"}]}]}}`)
	u.run("init")
	check.Same(t, u.read(".mcp.json"), `{"mcpServers":{"aiui":{"command":"`+binary+`","args":["mcp","--tag","mine"]}}}`)
	settings := parseSettings(t, u.read(localSettings))
	check.Same(t, len(settings.Hooks["Stop"]), 1)
	check.Same(t, settings.events(t), hooktool.Events())
	check.Mentions(t, u.run("init"), "already")
}

func TestInitUpgradesTheFirstReleasesSettingsInPlace(t *testing.T) {
	fresh := newUser(t).onPath()
	fresh.run("init")
	u := fresh.in("released")
	u.writeReleasedSetup()
	check.Mentions(t, u.run("init"), "exit 0", localSettings)
	check.Same(t, u.read(".mcp.json"), released("mcp.json"))
	// A new project's file has the released layout, so equal bytes show that nothing else moved.
	check.Same(t, u.read(localSettings), fresh.read(localSettings))
	check.Same(t, parseSettings(t, u.read(localSettings)).events(t), hooktool.Events())
}

func TestInitRefreshesAnOutdatedTemplateAndNothingElse(t *testing.T) {
	u := newUser(t)
	u.run("init")
	want := strings.ReplaceAll(u.read(localSettings), `"timeout": 5`, `"timeout":   9.5`)
	u.write(localSettings, strings.ReplaceAll(want, `"prompt_id": "${prompt_id}"`, `"gone": "${gone}"`))
	check.Mentions(t, u.run("init"), "exit 0", "updated")
	check.Same(t, u.read(localSettings), want)
}

func TestInitMakesNoEventRunTwice(t *testing.T) {
	u := newUser(t).onPath()
	shared := filepath.Join(u.home, ".claude/settings.json")
	u.write(shared, released("tool-hooks.json"))
	u.writeReleasedSetup()
	u.run("init")
	// Claude Code runs these and the user's as one, since they are equal.
	check.Same(t, parseSettings(t, u.read(localSettings)).Hooks["Stop"], parseSettings(t, u.read(shared)).Hooks["Stop"])

	u.write(shared, "")
	const custom = `{"command":"tee -a hooks.log | aiui-claude-channel hook"}`
	u.write(localSettings, `{"enabledPlugins":{"aiui@aiui-claude-channel":true},"hooks":{"StopFailure":[{"hooks":[`+custom+`]}]}}`)
	check.Mentions(t, u.run("init"), "The plugin is now off")
	check.Mentions(t, u.read(localSettings), custom, `"aiui@aiui-claude-channel":false`)
	check.Same(t, parseSettings(t, u.read(localSettings)).events(t), hooktool.Events())
}

func TestInitPassesFlagsOnAndKeepsThemFromASubfolder(t *testing.T) {
	u := newUser(t)
	u.write(".git/HEAD", "")
	check.Mentions(t, u.run("init", "--inbox"), "exit 0", "check the aiui inbox")
	check.Same(t, parseSettings(t, u.read(localSettings)).Permissions.Allow, []string{"mcp__aiui__reply", "mcp__aiui__inbox"})
	sub := u.in("project/sub")
	sub.run("init", "--no-history")
	check.Same(t, sub.list("."), nil)
	check.Same(t, parseServer(t, u.read(".mcp.json")).Args, []string{"mcp", "--inbox", "--no-history"})
	check.Mentions(t, u.run("init", "--inbox=false", "--relay=false"), "exit 0", "server:aiui")
	check.Same(t, parseServer(t, u.read(".mcp.json")).Args, []string{"mcp", "--no-history"})

	u.write(localSettings, `{"disabledMcpjsonServers":["aiui"]}`)
	check.Mentions(t, u.run("init"), "exit 0", "warning", "disabledMcpjsonServers")
}

func TestInitWarnsWhereClaudeCodeWillNotRunItsHooks(t *testing.T) {
	u := newUser(t)
	u.write(".git/HEAD", "")
	web := u.in("project/apps/web")
	check.Same(t, strings.Contains(web.run("init").stderr, "warning"), false)
	// Claude Code reads the local settings of its own folder and of the git root, and of none between.
	check.Mentions(t, u.in("project/apps/web/src").run("init"), "exit 0", "already", "warning", "Start it in "+web.dir)
	u.write(localSettings, `{"disableAllHooks":true}`)
	check.Mentions(t, web.run("init"), "exit 0", "warning: disableAllHooks")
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

func TestProgramFromGoRunIsKept(t *testing.T) {
	u := newUser(t)
	temporary := filepath.Join(u.in("go-build123/b001/exe").dir, "aiui-claude-channel")
	check.OK(t, exec.Command("cp", binary, temporary).Run())
	command := u.command("init")
	command.Path = temporary
	check.OK(t, command.Run())
	check.Mentions(t, u.read(".mcp.json"), u.cache("bin/aiui-claude-channel"))
	check.OK(t, exec.Command(u.cache("bin/aiui-claude-channel"), "--version").Run())

	initAgain := func() os.FileInfo {
		command := u.command("init")
		command.Path = temporary
		check.OK(t, command.Run())
		return check.Must(os.Stat(u.cache("bin/aiui-claude-channel")))
	}
	first := check.Must(os.Stat(u.cache("bin/aiui-claude-channel")))
	check.Same(t, os.SameFile(first, initAgain()), true)
	u.write(u.cache("bin/aiui-claude-channel"), "an older build")
	check.Same(t, initAgain().Size(), first.Size())
	check.Same(t, u.list(u.cache("bin")), []string{"aiui-claude-channel"})
}

func TestInitChangesNeitherFileIfOneDoesNotFit(t *testing.T) {
	u := newUser(t).onPath()
	u.write(".mcp.json", "{}")
	u.write(localSettings, "{}")
	limited := u.command()
	limited.Path, limited.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 1; exec "$0" init`, binary}
	output, _ := limited.CombinedOutput()
	check.Mentions(t, string(output), "too large")
	check.Same(t, []any{limited.ProcessState.ExitCode(), u.read(".mcp.json"), u.read(localSettings)}, []any{1, "{}", "{}"})
	check.Same(t, [][]string{u.list("."), u.list(".claude")}, [][]string{{".claude", ".mcp.json"}, {"settings.local.json"}})
}
