package claudecode

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
)

// Remove takes out of the project that holds dir all that any release's [Init] wrote. It returns what it
// changed or deleted, and writes neither of the two files unless it can edit both.
func Remove(dir string) (changed []string, err error) {
	dir = setUpDir(dir)
	config, configErr := openFile(mcpPath(dir))
	settings, settingsErr := openFile(localSettingsPath(dir))
	if err := errors.Join(configErr, settingsErr); err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	if server := serverIn(config.settingsFile); server != nil && server.ours() {
		config.Remove("mcpServers", serverName)
	}
	removeSettings(settings.settingsFile)
	// The hooks go first, since they would fail in each turn with no server.
	for _, file := range []openedFile{settings, config} {
		if bytes.Equal(file.original, file.Bytes()) {
			continue
		}
		if err := writeOrDelete(file); err != nil {
			return changed, fmt.Errorf("writing %s: %w", file.path, err)
		}
		changed = append(changed, file.path)
	}
	removed, err := removeProjectRelay(dir)
	if removed {
		changed = append(changed, projectRelayDir(dir))
	}
	if folder := filepath.Dir(settings.path); len(changed) > 0 && isPlain(folder) {
		_ = os.Remove(folder) // unless it holds anything else
	}
	return changed, err
}

// setUpDir is like projectDir, but also finds a folder whose entry the user has removed, and whose hooks are left.
func setUpDir(dir string) string {
	root := worktreeRoot(dir)
	for folder := range upwards(dir) {
		if settings, err := openFile(localSettingsPath(folder)); err == nil && len(ourHooks(settings.settingsFile, "Stop")) > 0 {
			return folder
		}
		if folder == root || folder == projectDir(dir) && folder != dir {
			break
		}
	}
	return projectDir(dir)
}

// ourHooks returns where the hooks of any release are, in order.
func ourHooks(settings settingsFile, event string) [][]string {
	old, today := commandHooks(settings, event), hooksIn(settings, event, serverName)
	return slices.DeleteFunc(hookPaths(settings, event), func(at []string) bool {
		return !slices.ContainsFunc(old, func(other []string) bool { return slices.Equal(at, other) }) &&
			!slices.ContainsFunc(today, func(h foundHook) bool { return slices.Equal(at, h.at) })
	})
}

func removeSettings(settings settingsFile) {
	for _, event := range append(hooktool.Events(), hooktool.Interrupt) {
		for _, at := range slices.Backward(ourHooks(settings, event)) {
			var group []any
			if settings.Decode(&group, at[:len(at)-1]...) && len(group) == 1 {
				at = at[:len(at)-2] // a group with only a matcher left would not be valid
			}
			settings.Remove(at...)
		}
	}
	keyRules, _ := keyRules() // with no cache folder, none was written
	for list, ours := range map[string][]string{"allow": Server{Args: []string{"--inbox"}}.permissions(), "deny": keyRules} {
		for i, rule := range slices.Backward(rulesIn(settings.Document, list)) {
			if text, _ := rule.(string); slices.Contains(ours, text) {
				settings.Remove("permissions", list, strconv.Itoa(i))
			}
		}
	}
	if enabled := true; settings.Decode(&enabled, "enabledPlugins", PluginID) && !enabled {
		settings.Remove("enabledPlugins", PluginID)
	}
}

// writeOrDelete deletes a file that has nothing left in it, unless that is a link which the user made.
func writeOrDelete(file openedFile) error {
	var members map[string]any
	if file.Decode(&members) && len(members) == 0 && isPlain(file.path) {
		return os.Remove(file.path)
	}
	return atomicfile.Replace(file.path, file.Bytes(), 0o600)
}

func isPlain(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink == 0
}
