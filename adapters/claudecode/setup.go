package claudecode

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
)

// Setup is what the settings that apply in a folder say about the channel.
// An organisation's managed settings are not read.
type Setup struct {
	// Server is the entry named aiui that Claude Code would take, or nil.
	Server *Server
	// Unapproved means that Server is a project's, which Claude Code will ask about before it runs it.
	Unapproved bool
	// Declined is a project's entry that the user has turned down, in the file DeclinedIn.
	Declined   *Server
	DeclinedIn string
	// SwitchedOff means that /mcp has disabled the name aiui, wherever its entry comes from.
	SwitchedOff bool

	Plugin bool
	// PluginCurrent means that the enabled plugin is installed, with today's hooks.
	PluginCurrent bool

	HooksDisabled bool
	// Unreadable has an error for each file that is there and cannot be parsed.
	Unreadable []error

	// settings are in rising order of precedence.
	settings []settingsFile
}

type settingsFile struct {
	*jsonedit.Document
	path string
}

// allSources are the values of Claude Code's --setting-sources, which are all on by default.
func allSources() []string { return []string{"user", "project", "local"} }

// Inspect reads the user's and the project's settings, as Claude Code does when it starts in dir.
func Inspect(dir string) Setup { return inspect(dir, allSources()) }

// inspect reads the given sources, and then the settings from the command line, if there are any.
func inspect(dir string, sources []string, given ...settingsFile) Setup {
	s := readSettings(dir, sources, given...)
	s.PluginCurrent = s.Plugin && pluginIsCurrent(dir)
	s.findServer(dir, repositoryRoot(dir), sources)
	return s
}

// readSettings is the part of inspect that needs only the small files.
func readSettings(dir string, sources []string, given ...settingsFile) Setup {
	var s Setup
	if slices.Contains(sources, "user") {
		s.addSettings(filepath.Join(configDir(), "settings.json"))
	}
	if slices.Contains(sources, "project") {
		s.addSettings(filepath.Join(dir, ".claude", "settings.json"))
	}
	if slices.Contains(sources, "local") {
		s.addSettings(localSettingsPath(dir))
		s.addSettings(localSettingsPath(repositoryRoot(dir)))
	}
	s.settings = append(s.settings, given...)
	for _, settings := range s.settings {
		settings.Decode(&s.Plugin, "enabledPlugins", PluginID)
		settings.Decode(&s.HooksDisabled, "disableAllHooks")
	}
	return s
}

func (s *Setup) read(path string) settingsFile {
	document, err := readDocument(path)
	if err != nil {
		s.Unreadable = append(s.Unreadable, err)
		document = emptyDocument()
	}
	return settingsFile{document, path}
}

// addSettings reads a file once, though it may have two roles, as in the home folder or at the repository's root.
func (s *Setup) addSettings(path string) {
	if !slices.ContainsFunc(s.settings, func(file settingsFile) bool { return file.path == path }) {
		s.settings = append(s.settings, s.read(path))
	}
}

// findServer follows Claude Code's order: the user's entry for this project, the project's own, and the user's for all projects.
func (s *Setup) findServer(dir, root string, sources []string) {
	state := s.read(statePath())
	// The state file can have megabytes, so the project's part is searched for once.
	project := settingsFile{emptyDocument(), state.path}
	var part map[string]any
	if state.Decode(&part, "projects", filepath.ToSlash(root)) {
		_ = project.Set(part) // an empty path cannot lead astray
	}
	s.SwitchedOff = listsServer(project, "disabledMcpServers")
	if slices.Contains(sources, "local") {
		s.Server = serverIn(project)
	}
	if s.Server == nil && slices.Contains(sources, "project") {
		s.findProjectServer(dir, append([]settingsFile{project}, s.settings...))
	}
	if s.Server == nil && slices.Contains(sources, "user") {
		s.Server = serverIn(state)
	}
}

// findProjectServer takes the nearest .mcp.json that has the entry, and looks in choices for the user's verdict on it.
func (s *Setup) findProjectServer(dir string, choices []settingsFile) {
	var server *Server
	for folder := range upwards(dir) {
		server = serverIn(s.read(mcpPath(folder)))
		if server != nil {
			break
		}
	}
	if server == nil {
		return
	}
	var approved, approvesAll bool
	for _, file := range choices {
		if listsServer(file, "disabledMcpjsonServers") {
			s.Declined = server
			s.DeclinedIn = file.path
			return
		}
		approved = approved || listsServer(file, "enabledMcpjsonServers")
		file.Decode(&approvesAll, "enableAllProjectMcpServers")
	}
	s.Server = server
	s.Unapproved = !approved && !approvesAll
}

func listsServer(file settingsFile, key string) bool {
	var names []any
	file.Decode(&names, key)
	return slices.Contains(names, any(serverName))
}

// hooksFor returns the hooks that the settings run for an event. The plugin's are not among them.
func (s Setup) hooksFor(event string) (found []foundHook) {
	for _, settings := range s.settings {
		found = append(found, hooksIn(settings, event, serverName)...)
	}
	return found
}

// Hooks is how the settings cover the events that the server follows. The plugin's hooks do not count.
type Hooks struct {
	// Missing lists the events that have no working hook. None is true if that is all of them.
	Missing []string
	None    bool
	// LacksInterrupt is not part of Missing, since only newer hosts have that hook.
	LacksInterrupt bool
	// OutdatedIn lists the files with an mcp_tool hook whose template is not today's.
	OutdatedIn []string
	// RepeatedIn lists the files whose hooks, together, report an event more than once.
	RepeatedIn []string
}

// Hooks looks at our hooks in the settings.
func (s Setup) Hooks() Hooks {
	var hooks Hooks
	for _, event := range append(hooktool.Events(), hooktool.Interrupt) {
		working := s.hooksFor(event)
		if event == hooktool.Interrupt {
			hooks.LacksInterrupt = len(working) == 0
		} else if len(working) == 0 {
			hooks.Missing = append(hooks.Missing, event)
		}
		repeated := slices.ContainsFunc(working, func(h foundHook) bool { return !reflect.DeepEqual(h.Input, working[0].Input) })
		for _, h := range working {
			if repeated && !slices.Contains(hooks.RepeatedIn, h.file) {
				hooks.RepeatedIn = append(hooks.RepeatedIn, h.file)
			}
			if !h.current && !slices.Contains(hooks.OutdatedIn, h.file) {
				hooks.OutdatedIn = append(hooks.OutdatedIn, h.file)
			}
		}
	}
	hooks.None = len(hooks.Missing) == len(hooktool.Events()) && hooks.LacksInterrupt
	return hooks
}

// Outdated says which hooks are outdated and what is lost by that, in words that follow "the hooks are". It is "" if none is.
func (h Hooks) Outdated() string {
	if len(h.OutdatedIn) == 0 {
		return ""
	}
	return "outdated in " + strings.Join(h.OutdatedIn, " and ") + ", so a prompt's steps and diff may be missing or inexact; " +
		"`aiui-claude-channel init` upgrades a project's own"
}

// NotAllowed lists the tools that Claude Code would ask about at each call.
func (s Setup) NotAllowed() []string {
	needed := Server{}.permissions()
	if s.Server != nil {
		needed = s.Server.permissions()
	} else if s.Plugin {
		needed = []string{pluginReply}
	}
	for _, settings := range s.settings {
		allowed := rulesIn(settings.Document, "allow")
		needed = slices.DeleteFunc(needed, func(tool string) bool { return slices.Contains(allowed, any(tool)) })
	}
	return needed
}
