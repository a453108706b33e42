package cli

import (
	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/claudecode"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Set this project up for good",
		Long: "Add the server to .mcp.json, and the hooks and the reply permission to .claude/settings.local.json.\n" +
			"Everything else in those files stays as it is.",
		Example: "  aiui-claude-channel init\n  claude --dangerously-load-development-channels server:aiui",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := workingDir()
			if err != nil {
				return err
			}
			program, err := claudecode.Program()
			if err != nil {
				return err
			}
			changed, err := claudecode.Init(dir, program)
			for _, path := range changed {
				say("updated %s", path)
			}
			if err != nil {
				return err
			}
			if len(changed) == 0 {
				say("This project is set up already.")
			}
			say("Start Claude Code with `aiui-claude-channel claude`, or with `claude --dangerously-load-development-channels server:aiui`.")
			return nil
		},
	}
}
