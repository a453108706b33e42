package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

func stopCommand() *cobra.Command {
	var where sessionFlags
	command := &cobra.Command{
		Use:   "stop [ID]",
		Short: "Stop Claude's work on a prompt, or take the prompt back",
		Long: "Stop Claude's work on a prompt, or take the prompt back. With no ID, it is the one\n" +
			"that Claude is working on, or else the last one queued. A running command goes on.",
		Example: "  aiui-claude-channel stop\n  aiui-claude-channel stop k3v7q2m5x6n4b2wd",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			project, err := where.conversation(command)
			if err != nil {
				return err
			}
			var stopped destination.Stopped
			if len(args) == 0 {
				stopped, err = project.StopCurrent(command.Context())
			} else {
				stopped, err = project.Stop(command.Context(), strings.TrimSpace(args[0]))
			}
			if err != nil {
				return err
			}
			return printLine(describeStop(stopped))
		},
	}
	where.addTo(command, true)
	return command
}

func describeStop(stopped destination.Stopped) string {
	prompt := listing.Mention(stopped.Prompt)
	var outcome string
	switch {
	case stopped.State == domain.StopWithdrawn:
		return fmt.Sprintf("withdrawn: %s has left the queue, and never reaches Claude.", prompt)
	case stopped.State == domain.StopTelling:
		outcome = fmt.Sprintf("telling: the turn holds more than %s, so it goes on. Claude is told at its next step.", prompt)
	case stopped.AtOnce:
		outcome = fmt.Sprintf("stopping: the turn of %s ends now. A command that is running goes on, in the background.", prompt)
	default:
		outcome = fmt.Sprintf("stopping: Claude gets no further tool for %s. One that is running, or background work, goes on.", prompt)
	}
	for _, other := range stopped.Others {
		outcome += fmt.Sprintf("\nThis also ends %s, which is in the same turn.", listing.Mention(other))
	}
	return fmt.Sprintf("%s\n`%s history %s --wait` tells how it ends.", outcome, name, stopped.Prompt.ID)
}
