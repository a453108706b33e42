package claudecode

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
)

// InitResult is what [Init] did.
type InitResult struct {
	// Changed lists the files that were written.
	Changed []string
	// Server is the project's entry as it now is.
	Server Server
	// DisabledPlugin means that the plugin was switched off for this project.
	DisabledPlugin bool
	// Relay is the folder of the project's relay, or "" if it has none. RemovedRelay means that it had one.
	Relay        string
	RemovedRelay bool
}

// Init sets the project that holds dir up to run program, with flags and relay as for [PrepareLaunch].
// It writes neither of its two files unless it can write both.
func Init(dir, program string, flags []string, relay bool) (InitResult, error) {
	dir = projectDir(dir)
	setup := Inspect(dir)
	config, configErr := openFile(mcpPath(dir))
	settings, settingsErr := openFile(localSettingsPath(dir))
	err := errors.Join(configErr, settingsErr)
	if err != nil {
		return InitResult{}, fmt.Errorf("%w; nothing was changed", err)
	}
	server, err := editServer(config.settingsFile, program, flags)
	if err != nil {
		return InitResult{}, fmt.Errorf("in %s, %w; nothing was changed", config.path, err)
	}
	err = editSettings(settings.settingsFile, setup, server)
	if err != nil {
		return InitResult{}, fmt.Errorf("in %s, %w; nothing was changed", settings.path, err)
	}
	result := InitResult{Server: server}
	var edited []atomicfile.File
	for _, file := range []openedFile{config, settings} {
		if !bytes.Equal(file.original, file.Bytes()) {
			edited = append(edited, atomicfile.File{Path: file.path, Data: file.Bytes()})
			result.Changed = append(result.Changed, file.path)
		}
	}
	if err := atomicfile.ReplaceAll(edited, 0o600); err != nil {
		return InitResult{}, fmt.Errorf("writing the project's settings: %w", err)
	}
	result.DisabledPlugin = setup.Plugin && !Inspect(dir).Plugin
	if !relay || server.Inbox() || lacksMods() {
		result.RemovedRelay, err = removeProjectRelay(dir)
		return result, err
	}
	result.Relay = projectRelayDir(dir)
	changed, err := writeRelay(result.Relay)
	if changed {
		result.Changed = append(result.Changed, result.Relay)
	}
	return result, err
}

// projectDir returns the nearest folder of dir's worktree that is set up already, or else dir.
// A second entry in a subfolder would hide the project's flags.
func projectDir(dir string) string {
	root := worktreeRoot(dir)
	for folder := range upwards(dir) {
		config, err := openFile(mcpPath(folder))
		if err != nil || serverIn(config.settingsFile) != nil {
			return folder
		}
		if folder == root {
			break
		}
	}
	return dir
}

// openedFile is a file that is being edited.
type openedFile struct {
	settingsFile
	original []byte
}

func openFile(path string) (openedFile, error) {
	document, err := readDocument(path)
	if err != nil {
		return openedFile{}, err
	}
	return openedFile{settingsFile{document, path}, document.Bytes()}, nil
}

// editServer adds the entry. Of one that is there, it keeps the flags, and mends only a command that has gone.
func editServer(config settingsFile, program string, flags []string) (Server, error) {
	if !config.Decode(new(any), "mcpServers", serverName) {
		server := newServer(program, withFlags(nil, flags))
		server.File = config.path
		return server, config.Set(server, "mcpServers", serverName)
	}
	server := serverIn(config)
	if server == nil || !server.ours() {
		return Server{}, fmt.Errorf("the server %q runs another program: remove that entry, and run init again", serverName)
	}
	if !usable(server.Command) {
		server.Command = program
		err := config.Set(program, "mcpServers", serverName, "command")
		if err != nil {
			return Server{}, err
		}
	}
	old := server.Args
	server.Args = withFlags(old, flags)
	return *server, editArgs(config, old, server.Args)
}

// editArgs appends new arguments. It rewrites the list only if one was removed.
func editArgs(config settingsFile, old, args []string) error {
	if len(args) < len(old) || !slices.Equal(old, args[:len(old)]) {
		return config.Set(args, "mcpServers", serverName, "args")
	}
	for _, arg := range args[len(old):] {
		err := config.Append(arg, "mcpServers", serverName, "args")
		if err != nil {
			return err
		}
	}
	return nil
}

func editSettings(settings settingsFile, setup Setup, server Server) error {
	events := hooktool.Events()
	if hasInterrupt() {
		events = append(events, hooktool.Interrupt)
	}
	for _, event := range events {
		err := editHook(settings, setup, event)
		if err != nil {
			return err
		}
	}
	if setup.Plugin {
		err := disablePlugin(settings.Document)
		if err != nil {
			return err
		}
	}
	return permit(settings.Document, server)
}

// editHook leaves an event with one hook, counting those of the files that init does not write. Claude Code runs equal hooks once.
func editHook(settings settingsFile, setup Setup, event string) error {
	inOtherFiles := func(event string) []foundHook {
		return slices.DeleteFunc(setup.hooksFor(event), func(h foundHook) bool { return h.file == settings.path })
	}
	today := hookBeside(event, func(event string) []foundHook {
		return append(inOtherFiles(event), hooksIn(settings, event, serverName)...)
	})
	elsewhere := inOtherFiles(event)
	for _, at := range commandHooks(settings, event) {
		replacement := today
		if len(elsewhere) > 0 {
			replacement = elsewhere[0].hook
		}
		if err := settings.Set(replacement, at...); err != nil {
			return err
		}
	}
	own := hooksIn(settings, event, serverName)
	if len(own) == 0 && len(elsewhere) == 0 {
		return addHook(settings.Document, event, today)
	}
	for _, old := range own {
		hasOldInput := func(h foundHook) bool { return reflect.DeepEqual(h.Input, old.Input) }
		if hasOldInput(foundHook{hook: today}) || slices.ContainsFunc(elsewhere, hasOldInput) {
			continue
		}
		if err := settings.Set(today.Input, append(old.at, "input")...); err != nil { // the user's timeout and the like stay
			return err
		}
	}
	return nil
}
