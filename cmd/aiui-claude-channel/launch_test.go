//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const (
	channelsOption = "--dangerously-load-development-channels"
	pluginID       = "aiui@aiui-claude-channel"
	projectServer  = `{"mcpServers":{"aiui":{"command":"aiui-claude-channel","args":["mcp","--no-history","--tag","mine"],"env":{"KEY":"secret"}}}}`
	approved       = `{"enabledMcpjsonServers":["aiui"]}`
)

// launched is what the claude command gave Claude Code.
type launched struct {
	// args lacks the option that names the relay's folder.
	args     []string
	relay    string
	stderr   string
	channel  string
	server   serverEntry // empty if the settings' own is to run
	settings hostSettings
}

func newLaunchUser(t *testing.T) user {
	u := newUser(t).onPath()
	u.install("claude", `printf '%s\n' "$@"; exit 7`)
	return u
}

func (u user) launch(args ...string) launched {
	got := u.run(append([]string{"claude"}, args...)...)
	check.Mentions(u.t, got, "exit 7")
	l := launched{args: strings.Split(strings.TrimSuffix(got.stdout, "\n"), "\n"), stderr: got.stderr}
	content := func(value string) string {
		if strings.HasPrefix(value, "{") {
			return value
		}
		return u.read(value)
	}
	if i := slices.Index(l.args, "--plugin-dir"); i >= 0 {
		l.relay = l.args[i+1]
		l.args = slices.Delete(l.args, i, i+2)
	}
	for i, arg := range l.args {
		switch arg {
		case channelsOption:
			l.channel = l.args[i+1]
		case "--mcp-config":
			l.server = parseServer(u.t, content(l.args[i+1]))
		case "--settings":
			l.settings = parseSettings(u.t, content(l.args[i+1]))
		}
	}
	return l
}

// installPlugin records the plugin as `claude plugin install` does, with the given hooks.json.
func (u user) installPlugin(hooks string) {
	config := filepath.Join(u.home, ".claude")
	u.write(config+"/settings.json", `{"enabledPlugins":{"`+pluginID+`":true}}`)
	u.write(config+"/plugins/installed_plugins.json", fmt.Sprintf(`{"version":2,"plugins":{%q:[{"scope":"user","installPath":%q}]}}`, pluginID, config+"/copy"))
	u.write(config+"/copy/hooks/hooks.json", hooks)
}

func todaysPluginHooks() string {
	return string(check.Must(os.ReadFile("../../plugin/hooks/hooks.json")))
}

func TestClaudeBringsEverythingAndPassesTheRestThrough(t *testing.T) {
	u := newLaunchUser(t)
	check.Mentions(t, u.with("PATH=").run("claude"), "exit 1", "not on the PATH")
	got := u.launch("--model", "x", "a trailing prompt")
	check.Same(t, got.args[:3], []string{channelsOption, "server:aiui", "--mcp-config"})
	check.Same(t, got.args[4], "--settings")
	check.Same(t, got.args[6:], []string{"--model", "x", "a trailing prompt"})
	check.Same(t, got.server, serverEntry{Command: "aiui-claude-channel", Args: []string{"mcp"}})
	check.Same(t, got.settings.events(t), hooktool.Events())
	check.Same(t, got.settings.Permissions.Allow, []string{"mcp__aiui__reply"})
	check.Same(t, u.list("."), nil)
}

func TestClaudeTakesItsOwnFlags(t *testing.T) {
	u := newLaunchUser(t)
	got := u.launch("-c", "--inbox", "--model=x", "--no-history", "--", "--inbox")
	check.Same(t, got.channel, "")
	check.Same(t, got.server.Args, []string{"mcp", "--inbox", "--no-history"})
	check.Same(t, u.launch("--transcribe", "claude").server.Args, []string{"mcp", "--transcribe=claude"})
	check.Same(t, got.settings.Permissions.Allow, []string{"mcp__aiui__reply", "mcp__aiui__inbox"})
	check.Same(t, got.args[4:], []string{"-c", "--model=x", "--", "--inbox"})
	check.Same(t, u.launch("--", "--inbox").channel, "server:aiui")
	check.Mentions(t, u.run("claude", "--inbox=maybe"), "exit 2", "maybe")

	u.run("init", "--inbox")
	check.Same(t, u.launch().channel, "")
	check.Same(t, u.launch("--inbox=false").channel, "server:aiui")
}

func TestClaudeMergesTheUsersOwnOptions(t *testing.T) {
	u := newLaunchUser(t)
	u.write(localSettings, approved)
	u.run("init")
	check.Same(t, u.launch("--settings=ignored.json", "--add-dir", "a", "--settings", `{"model":"m"}`, "prompt").args,
		[]string{"--add-dir", "a", channelsOption, "server:aiui", "--settings", `{"model":"m","permissions":{"allow":["mcp__aiui__reply"]}}`, "prompt"})
	u.write("mine.json", "\ufeff"+`{"env":{"KEY":"secret"}}`)
	check.Mentions(t, u.read(u.launch("--settings=mine.json").args[3]), "secret", "mcp__aiui__reply")
	check.Mentions(t, u.run("claude", "--settings", "absent.json"), "exit 1", "--settings", "absent.json")

	u.write("servers.json", projectServer)
	check.Same(t, u.launch("--mcp-config", "servers.json", "--inbox").server.Args, []string{"mcp", "--no-history", "--tag", "mine", "--inbox"})
	check.Same(t, u.launch("--strict-mcp-config").server.Args, []string{"mcp"})
}

func TestClaudeAddsOnlyTheHooksThatAreMissing(t *testing.T) {
	u := newLaunchUser(t)
	u.writeReleasedSetup()
	check.Same(t, u.launch().settings.events(t), hooktool.Events())
	check.Same(t, u.in("other").launch("--settings", u.path(localSettings)).settings.events(t), hooktool.Events())
	u.run("init")
	check.Same(t, u.launch().settings.events(t), nil)
	check.Same(t, u.launch("--setting-sources", "user,project").settings.events(t), hooktool.Events())
}

func TestClaudeKeepsTheProjectsFlagsInASubfolderAndAWorktree(t *testing.T) {
	u := newLaunchUser(t)
	u.write(".git/worktrees/linked/commondir", "../..\n")
	u.write(".mcp.json", projectServer)
	u.write(localSettings, approved)
	u.run("init")
	linked := u.in("linked")
	linked.write(".git", "gitdir: "+u.path(".git/worktrees/linked")+"\n")
	linked.write(".mcp.json", projectServer)
	for _, place := range []user{u.in("project/sub/deep"), linked} {
		got := place.launch()
		check.Same(t, got.server, serverEntry{})
		check.Same(t, got.settings.events(t), nil)
		got = place.launch("--inbox")
		check.Same(t, got.server, serverEntry{"aiui-claude-channel", []string{"mcp", "--no-history", "--tag", "mine", "--inbox"}, map[string]string{"KEY": "secret"}})
		check.Same(t, strings.Contains(fmt.Sprint(got.args), "secret"), false)
	}
	u.write(".mcp.json", strings.Replace(projectServer, "aiui-claude-channel", "/gone/aiui-claude-channel", 1))
	check.Same(t, u.launch().server, parseServer(t, projectServer))
}

func TestClaudeHasAServerButNeverRunsAnUnapprovedOne(t *testing.T) {
	u := newLaunchUser(t)
	u.write(".mcp.json", projectServer)
	check.Same(t, u.launch().server, serverEntry{}) // Claude Code asks
	check.Same(t, u.launch("--inbox").server, serverEntry{Command: "aiui-claude-channel", Args: []string{"mcp", "--no-history", "--inbox"}})

	u.write(localSettings, `{"enableAllProjectMcpServers":true,"disabledMcpjsonServers":["aiui"]}`)
	got := u.launch()
	check.Same(t, got.server, serverEntry{Command: "aiui-claude-channel", Args: []string{"mcp", "--no-history"}})
	check.Mentions(t, got.stderr, "not approved", u.path(".mcp.json"))

	u.write(localSettings, approved)
	check.Same(t, u.launch("--setting-sources", "user").server.Args, []string{"mcp"})
	u.write(filepath.Join(u.home, ".claude.json"), fmt.Sprintf(`{"projects":{%q:{"disabledMcpServers":["aiui"]}}}`, u.dir))
	check.Mentions(t, u.launch().stderr, "/mcp")
}

func TestClaudeRunsOneServerBesideThePlugin(t *testing.T) {
	u := newLaunchUser(t)
	u.installPlugin(todaysPluginHooks())
	check.Same(t, u.launch().args, []string{channelsOption, "plugin:" + pluginID, "--settings", `{"permissions":{"allow":["mcp__plugin_aiui_aiui__reply"]}}`})

	checkPluginIsOff := func(got launched, wantEvents []string) {
		t.Helper()
		check.Same(t, got.settings.EnabledPlugins, map[string]bool{pluginID: false})
		check.Same(t, slices.Contains(got.args, "plugin:"+pluginID), false)
		check.Same(t, got.server.Command, "aiui-claude-channel")
		check.Same(t, got.settings.events(t), wantEvents)
	}
	checkPluginIsOff(u.launch("--no-history"), hooktool.Events())
	both := u.in("both")
	both.writeReleasedSetup()
	checkPluginIsOff(both.launch(), hooktool.Events())
	u.installPlugin(released("settings.local.json")) // the released plugin has the same two hooks
	checkPluginIsOff(u.launch(), hooktool.Events())
}
