package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
)

func initCommand() *cobra.Command {
	flags := newPassedFlags()
	var remove bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Set this project up for good",
		Long: "Add the server to .mcp.json, and the hooks and the permissions to\n" +
			".claude/settings.local.json, or bring them up to date. Everything else in those\n" +
			"files stays as it is. The server's flags stay until you take them back, as with\n" +
			"--inbox=false. Each run also puts the relay in .claude/skills, hidden from git,\n" +
			"or with --relay=false removes it. The hooks need Claude Code " + claudecode.FirstWithToolHooks.String() + " or later.",
		Example: "  aiui-claude-channel init\n  claude",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case remove && command.Flags().NFlag() > 1:
				return usageError{errors.New("--remove takes everything out, and goes with no other flag")}
			case remove:
				return removeFromProject()
			}
			return initProject(flags.words(), *flags.relay)
		},
	}
	command.Flags().BoolVar(&remove, "remove", false, "take out all that init has written into this project")
	command.Flags().AddFlagSet(flags.FlagSet)
	return command
}

func initProject(flags []string, relay bool) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	program, err := claudecode.Program()
	if err != nil {
		return err
	}
	result, err := claudecode.Init(dir, program, flags, relay)
	for _, path := range result.Changed {
		say("updated %s", path)
	}
	if err != nil {
		return err
	}
	if len(result.Changed) == 0 {
		say("This project is set up already.")
	}
	if result.DisabledPlugin {
		say("The plugin is now off in this project, where it would have run a second server.")
	}
	warnIfUnused(result.Server, claudecode.Inspect(dir))
	if result.RemovedRelay {
		say("The relay is removed from this project.")
	}
	switch {
	case result.Relay != "":
		say("The relay is loaded for this project, so plain `claude` takes prompts when you start it in %s. `init --relay=false` removes it.", filepath.Dir(result.Server.File))
	case result.Server.Inbox():
		say("Start Claude Code with `aiui-claude-channel claude`, or with `claude`, and ask it to check the aiui inbox.")
	default:
		say("Start Claude Code with `aiui-claude-channel claude`, or with `claude %s server:aiui`.", claudecode.ChannelsOption)
	}
	return nil
}

func removeFromProject() error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	changed, err := claudecode.Remove(dir)
	for _, path := range changed {
		say("removed aiui from %s", path)
	}
	switch {
	case err != nil:
		return err
	case !claudecode.Inspect(dir).Hooks().None:
		say("warning: settings that init does not write still have aiui's hooks. `aiui-claude-channel doctor` checks them.")
	case len(changed) == 0:
		say("This project has nothing of aiui's in its settings.")
	default:
		say("Restart Claude Code for that to take effect. `aiui-claude-channel history --clear` deletes the history too.")
	}
	return nil
}

// warnIfUnused names what would still keep Claude Code from running the project's server or its hooks.
func warnIfUnused(project claudecode.Server, setup claudecode.Setup) {
	switch {
	case setup.SwitchedOff:
		say("warning: the server aiui is disabled for this project. Enable it with /mcp in Claude Code.")
	case setup.Declined != nil:
		say("warning: the server aiui was declined. Remove it from disabledMcpjsonServers in %s.", setup.DeclinedIn)
	case setup.Server != nil && setup.Server.File != project.File:
		say("warning: the server aiui in %s takes precedence. Remove it with `claude mcp remove --scope local aiui`.", setup.Server.File)
	case len(setup.Hooks().Missing) > 0:
		say("warning: started in this folder, plain `claude` does not read the project's hooks. Start it in %s.", filepath.Dir(project.File))
	case setup.Hooks().Outdated() != "":
		say("warning: the hooks are still %s.", setup.Hooks().Outdated())
	case setup.HooksDisabled:
		say("warning: disableAllHooks is set in Claude Code's settings, so prompts get no receipt.")
	}
}
