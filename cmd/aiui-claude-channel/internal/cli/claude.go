package cli

import (
	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
)

func claudeCommand() *cobra.Command {
	flags := newPassedFlags()
	command := &cobra.Command{
		Use:   "claude [flags] [ARGS...]",
		Short: "Start Claude Code with the channel and its hooks",
		Long: "Start Claude Code with the channel, its hooks, the relay and the reply permission.\n" +
			"It takes the flags below. All other arguments go to Claude Code, as does\n" +
			"everything from -- on. Nothing is written into the project.\n" +
			"Claude Code asks you to confirm the development channel, unless you use --inbox.",
		Example: `  aiui-claude-channel claude
  aiui-claude-channel claude --continue "Where were we?"`,
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			args, err := flags.take(args)
			if err != nil {
				return usageError{err}
			}
			if asksForHelp(args) {
				return command.Help()
			}
			dir, err := workingDir()
			if err != nil {
				return err
			}
			launch, err := claudecode.PrepareLaunch(dir, args, flags.words(), *flags.relay, say)
			if err != nil {
				return err
			}
			return replaceProcess(launch.Path, launch.Args, launch.Environment)
		},
	}
	command.Flags().AddFlagSet(flags.FlagSet)
	return command
}

func asksForHelp(args []string) bool {
	return len(args) == 1 && (args[0] == "--help" || args[0] == "-h")
}
