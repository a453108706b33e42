package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

func stopCommand() *cobra.Command {
	var where sendFlags
	command := &cobra.Command{
		Use:   "stop [ID]",
		Short: "Stop Claude's work on a prompt, or take the prompt back",
		Long: "Stop Claude's work on a prompt, or take the prompt back. With no ID, it is this\n" +
			"project's latest open prompt. A tool that is running finishes first.",
		Example: "  aiui-claude-channel stop\n  aiui-claude-channel stop k3v7q2m5x6n4b2wd",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			at, err := where.destination()
			if err != nil {
				return err
			}
			project, err := destination.OpenConversation(command.Context(), at)
			if err != nil {
				return err
			}
			var id string
			var state domain.StopState
			if len(args) == 0 {
				id, state, err = project.StopLatest(command.Context())
			} else {
				id = strings.TrimSpace(args[0])
				state, err = project.Stop(command.Context(), id)
			}
			if err != nil {
				return err
			}
			return printLine(describeStop(id, state))
		},
	}
	command.Flags().StringVar(&where.dir, "dir", "", "look in the project in this `folder`")
	command.Flags().StringVar(&where.url, "url", "", "ask the server at this `address` (default $AIUI_URL)")
	return command
}

func describeStop(id string, state domain.StopState) string {
	outcome := fmt.Sprintf("\n`%s history %s --wait` tells how it ends.", name, id)
	switch state {
	case domain.StopWithdrawn:
		return fmt.Sprintf("withdrawn: %s has left the inbox, and never reaches Claude.", id)
	case domain.StopTelling:
		return fmt.Sprintf("telling: the turn holds more than %s, so it goes on. Claude is told at its next step.%s", id, outcome)
	}
	return fmt.Sprintf("%s: Claude gets no further tool for %s. One that is running, or background work, goes on.%s", state, id, outcome)
}
