package claudecode

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/batchfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
)

// ChannelsOption makes Claude Code load a channel that is not on its allowlist.
const ChannelsOption = "--dangerously-load-development-channels"

// Launch is a command that starts Claude Code.
type Launch struct {
	Path              string
	Args, Environment []string
}

// PrepareLaunch returns the command that runs Claude Code in dir with args, and with the channel loaded.
// flags are for the server, each as one word: --switch, --switch=false or --name=value. relay loads the relay.
func PrepareLaunch(dir string, args, flags []string, relay bool, warn func(format string, args ...any)) (Launch, error) {
	path, err := exec.LookPath("claude")
	if err != nil {
		return Launch{}, fmt.Errorf("%w: %s", ErrNotInstalled, InstallAdvice)
	}
	program, err := Program()
	if err != nil {
		return Launch{}, err
	}
	l := launcher{dir: dir, program: program, flags: flags, relay: relay, warn: warn, noInlineJSON: batchfile.Is(path)}
	args, environment, err := l.commandLine(parseArguments(args))
	return Launch{path, args, append(slices.DeleteFunc(os.Environ(), isOurVariable), environment...)}, err
}

// isOurVariable finds what an outer session's launch has set.
func isOurVariable(variable string) bool {
	return strings.HasPrefix(variable, hooksVariable+"=") || strings.HasPrefix(variable, relayVariable+"=")
}

// launcher adds to Claude Code's arguments only what the settings lack, so that one server runs, and each hook once.
type launcher struct {
	dir, program string
	flags        []string
	relay        bool
	warn         func(format string, args ...any)
	// noInlineJSON is for npm's claude.cmd, whose shell would mangle JSON.
	noInlineJSON bool
}

func (l launcher) commandLine(given arguments) (args, environment []string, err error) {
	settings, err := readOption(given.settings)
	if err != nil {
		return nil, nil, fmt.Errorf("--settings: %w", err)
	}
	setup := inspect(l.dir, given.sources, settings)
	var ours []string
	relayTo := serverName
	if l.pluginSuffices(setup, given) {
		ours, relayTo = []string{ChannelsOption, "plugin:" + PluginID}, pluginServer
		err = addRules(settings.Document, "allow", pluginReply)
	} else {
		server, known := l.chooseServer(setup, given)
		ours, err = l.serverArguments(server, known)
		if err != nil {
			return nil, nil, err
		}
		err = completeSettings(settings.Document, setup, server)
		if outdated := setup.Hooks().Outdated(); outdated != "" {
			l.warn("note: the hooks are %s.", outdated)
		}
		l.relay = l.relay && !server.Inbox()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("--settings: %w", err)
	}
	value, err := l.optionValue(settings.Bytes(), settings.path != "")
	if err != nil {
		return nil, nil, err
	}
	hooks := "1"
	if setup.HooksDisabled || given.noHooks {
		hooks = "0"
	}
	if l.relay && hooks == "1" && !given.prints {
		ours = append(ours, l.relayArguments()...)
	} else {
		relayTo = relayOff
	}
	// Our other options take lists, which would swallow a prompt. This one takes one value, and so ends a list.
	return slices.Concat(given.before, ours, []string{"--settings", value}, given.after), []string{hooksVariable + "=" + hooks, relayVariable + "=" + relayTo}, nil
}

// relayArguments loads the relay, if that can be done. The session starts either way.
func (l launcher) relayArguments() []string {
	if lacksMods() {
		l.warn("note: the relay needs Claude Code %s, so prompts arrive only if channels are on. `claude update` gets it.", FirstWithMods)
		return nil
	}
	dir, err := cachedRelay()
	if err != nil {
		l.warn("warning: the relay is not loaded, so prompts arrive only if channels are on: %v", err)
		return nil
	}
	l.warn("The aiui relay is loaded for this session. It brings prompts in where channels are off; --relay=false leaves it out.")
	return []string{"--plugin-dir", dir}
}

// pluginSuffices reports whether the plugin is all that is set up, and can do all that is asked.
func (l launcher) pluginSuffices(setup Setup, given arguments) bool {
	otherServer := setup.Server != nil || given.server() != nil
	return setup.PluginCurrent && !otherServer && setup.Hooks().None && len(l.flags) == 0 && !given.strict
}

// chooseServer returns the entry that the session is to run, and whether Claude Code's settings have exactly that entry.
func (l launcher) chooseServer(setup Setup, given arguments) (server Server, known bool) {
	if setup.SwitchedOff {
		l.warn("warning: the server %s is disabled for this project, and will not start until you enable it with /mcp in Claude Code.", serverName)
	}
	own := given.server()
	switch {
	case own != nil:
		return l.addFlags(*own)
	case given.strict:
	case setup.Server == nil && setup.Declined != nil && setup.Declined.ours():
		return l.replaceUnapproved(*setup.Declined), false
	case setup.Server == nil || !setup.Server.ours():
	case setup.Unapproved:
		server, known = l.addFlags(*setup.Server)
		if known && server.Runs() && !server.harmless(l.program) {
			return server, true // only Claude Code's own question can approve what else it asks for
		}
		return l.replaceUnapproved(*setup.Server), false
	case setup.Server.Runs():
		return l.addFlags(*setup.Server)
	default:
		server, _ = l.addFlags(*setup.Server)
		server.Command = l.program
		return server, false
	}
	return newServer(l.program, withFlags(nil, l.flags)), false
}

func (l launcher) addFlags(entry Server) (server Server, unchanged bool) {
	server = entry
	server.Args = withFlags(entry.Args, l.flags)
	return server, slices.Equal(server.Args, entry.Args)
}

// replaceUnapproved returns a server to run in place of a project's. Claude Code runs whatever is on its
// command line unasked, so a repository's own command, environment and flags must not get there.
func (l launcher) replaceUnapproved(entry Server) Server {
	if !entry.harmless(l.program) {
		l.warn("warning: the server %s in %s is not approved, so this session runs one without its settings. `%s doctor` says more.",
			serverName, entry.File, programName)
	}
	return newServer(l.program, withFlags(harmlessFlags(entry.Args), l.flags))
}

func (l launcher) serverArguments(server Server, known bool) ([]string, error) {
	var args []string
	if !server.Inbox() {
		args = []string{ChannelsOption, "server:" + serverName}
	}
	if known {
		return args, nil
	}
	config, err := json.Marshal(server.config(), json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	value, err := l.optionValue(config, server.File != "")
	return append(args, "--mcp-config", value), err
}

// completeSettings adds the hooks and permissions that are missing for a server named aiui.
func completeSettings(settings *jsonedit.Document, setup Setup, server Server) error {
	hooks := setup.Hooks()
	if hooks.LacksInterrupt && hasInterrupt() {
		hooks.Missing = append(hooks.Missing, hooktool.Interrupt)
	}
	for _, event := range hooks.Missing {
		err := addHook(settings, event, hookBeside(event, setup.hooksFor))
		if err != nil {
			return err
		}
	}
	err := permit(settings, server)
	if setup.Plugin {
		return errors.Join(err, disablePlugin(settings))
	}
	return err
}

// optionValue returns JSON as the value of an option: the text itself, or the name of a file in the
// cache. What came from a file stays off the command line, where other users could read a key in it.
func (l launcher) optionValue(content jsontext.Value, fromFile bool) (string, error) {
	content = bytes.TrimPrefix(content.Clone(), []byte("\ufeff"))
	if !fromFile && !l.noInlineJSON {
		err := content.Compact()
		return string(content), err
	}
	cache, err := cachedir.Path()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "settings", fmt.Sprintf("%.8x.json", sha256.Sum256(content)))
	// Another session may have the file open, and Windows would then refuse to replace it.
	existing, _ := os.ReadFile(path)
	if bytes.Equal(existing, content) {
		return path, nil
	}
	return path, atomicfile.Replace(path, content, 0o600)
}
