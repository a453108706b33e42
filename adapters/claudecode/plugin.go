package claudecode

import (
	"path/filepath"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
)

// PluginID names the plugin to `claude plugin`.
const PluginID = "aiui@aiui-claude-channel"

const (
	pluginServer = "plugin:aiui:aiui"
	pluginReply  = "mcp__plugin_aiui_aiui__reply"
)

// pluginIsCurrent reports whether the plugin is installed for a folder, with today's hooks.
// Claude Code keeps its own copy, which an upgrade of this program leaves as it was.
func pluginIsCurrent(dir string) bool { return allPluginCopies(dir, hasCurrentHooks) }

// pluginHasHooks is like pluginIsCurrent, but takes any hooks that report a turn's end.
func pluginHasHooks(dir string) bool {
	return allPluginCopies(dir, func(hooks settingsFile) bool { return len(hooksIn(hooks, "Stop", pluginServer)) > 0 })
}

// allPluginCopies reports whether the plugin is installed for a folder, and the hooks of each copy pass a test.
func allPluginCopies(dir string, test func(hooks settingsFile) bool) bool {
	record, err := readDocument(filepath.Join(configDir(), "plugins", "installed_plugins.json"))
	if err != nil {
		return false
	}
	var copies []struct {
		InstallPath string `json:"installPath"`
		ProjectPath string `json:"projectPath"`
	}
	record.Decode(&copies, "plugins", PluginID)
	installed := false
	for _, plugin := range copies {
		if !slices.Contains([]string{"", dir, repositoryRoot(dir)}, plugin.ProjectPath) {
			continue
		}
		hooks, err := readDocument(filepath.Join(plugin.InstallPath, "hooks", "hooks.json"))
		if err != nil || !test(settingsFile{Document: hooks}) {
			return false
		}
		installed = true
	}
	return installed
}

func hasCurrentHooks(hooks settingsFile) bool {
	for _, event := range append(hooktool.Events(), hooktool.Interrupt) {
		found := hooksIn(hooks, event, pluginServer)
		if len(found) != 1 || !found[0].current {
			return false
		}
	}
	return true
}

// disablePlugin keeps the plugin's server and hooks from running beside the server named aiui.
func disablePlugin(settings *jsonedit.Document) error {
	return settings.Set(false, "enabledPlugins", PluginID)
}
