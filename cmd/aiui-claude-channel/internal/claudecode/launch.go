package claudecode

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/jsonedit"
)

// HooksVariable is set for a session whose hooks come from the command line, where doctor cannot see them.
const HooksVariable = "AIUI_HOOKS"

// Launch runs Claude Code in dir with the channel loaded. Once it has
// started, this process ends as Claude Code does, so Launch returns only an error.
func Launch(dir string, args []string) error {
	path, err := exec.LookPath("claude")
	if err != nil {
		return fmt.Errorf("%w: %s", ErrNotInstalled, InstallAdvice)
	}
	program, err := Program()
	if err != nil {
		return err
	}
	args, err = launchArguments(Inspect(dir), program, args)
	if err != nil {
		return err
	}
	return become(path, args, append(os.Environ(), HooksVariable+"=1"))
}

// launchArguments adds only what the settings lack, so that nothing runs twice.
func launchArguments(setup Setup, program string, args []string) ([]string, error) {
	const channels = "--dangerously-load-development-channels"
	ours, permission := []string{channels, "server:" + serverName}, replyPermission
	strict := slices.Contains(args, "--strict-mcp-config")
	switch {
	case setup.ServerRuns && !strict:
	case setup.Plugin && !strict:
		ours, permission = []string{channels, "plugin:" + pluginID}, pluginReply
	default:
		config, err := json.Marshal(MCPConfig(program))
		if err != nil {
			return nil, err
		}
		ours = append(ours, "--mcp-config", string(config))
	}
	given, before, after := takeSettings(args)
	settings, err := mergedSettings(given, func(settings *jsonedit.Document) error {
		return errors.Join(addHooks(settings, program, setup.MissingHooks), allow(settings, permission))
	})
	if err != nil {
		return nil, fmt.Errorf("--settings: %w", err)
	}
	// Our other flags take lists, which would swallow a prompt. This one takes one value, and so ends a list.
	ours = append(ours, "--settings", settings)
	return slices.Concat(before, ours, after), nil
}

// takeSettings splits the arguments around the user's --settings, which ours
// replaces since Claude Code heeds only one. With none, all come after.
func takeSettings(args []string) (value string, before, after []string) {
	after = args
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if inline, joined := strings.CutPrefix(args[i], "--settings="); joined {
			value, before, after = inline, args[:i], args[i+1:]
		} else if args[i] == "--settings" && i+1 < len(args) {
			value, before, after = args[i+1], args[:i], args[i+2:]
		}
	}
	return value, before, after
}

// mergedSettings keeps a file's content off the command line, where other users could read a key in it.
func mergedSettings(given string, edit func(*jsonedit.Document) error) (_ string, err error) {
	data, inFile := []byte(given), given != "" && !strings.HasPrefix(strings.TrimSpace(given), "{")
	if inFile {
		if data, err = os.ReadFile(given); err != nil {
			return "", err
		}
	}
	settings, err := jsonedit.Parse(data)
	if err != nil {
		return "", err
	}
	if err := edit(settings); err != nil {
		return "", err
	}
	if !inFile {
		var compact bytes.Buffer
		err := json.Compact(&compact, settings.Bytes())
		return compact.String(), err
	}
	cache, err := registry.CacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "settings", fmt.Sprintf("%.8x.json", sha256.Sum256(settings.Bytes())))
	return path, writeAtomically(path, settings.Bytes(), 0o600)
}
