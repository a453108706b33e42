package cli

import (
	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/claudecode"
)

func claudeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "claude [ARGS...]",
		Short: "Start Claude Code with the channel, its hooks and the reply permission",
		Long: "Start Claude Code with the channel, its hooks and the reply permission. All arguments go to Claude Code,\n" +
			"and nothing is written into the project. Claude Code asks you to confirm the development channel.",
		Example: `  aiui-claude-channel claude
  aiui-claude-channel claude --continue "Where were we?"`,
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			if asksForHelp(args) {
				return command.Help()
			}
			dir, err := workingDir()
			if err != nil {
				return err
			}
			return claudecode.Launch(dir, args)
		},
	}
}

func asksForHelp(args []string) bool {
	return len(args) == 1 && (args[0] == "--help" || args[0] == "-h")
}
