package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/undo"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

func undoCommand() *cobra.Command {
	var where sessionFlags
	var request undo.Request
	command := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back what Claude changed for a prompt",
		Long: "Take back what Claude changed for a prompt. With no ID, it is the latest whose\n" +
			"changes still stand. If anything else has changed one of its files, nothing is done.",
		Example: "  aiui-claude-channel undo\n  aiui-claude-channel undo --redo",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			project, err := where.conversation(command)
			if err != nil {
				return err
			}
			if len(args) > 0 {
				request.ID = strings.TrimSpace(args[0])
			}
			if terminal.Is(os.Stdin) {
				request.Confirm = terminal.Confirm
			}
			report, err := request.Run(command.Context(), project)
			if err != nil {
				return err
			}
			return printLine(report)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&request.Redo, "redo", false, "bring the changes back; with no ID, those that were undone last")
	flags.BoolVar(&request.Partly, "partly", false, "undo what is known, even if that may not be all")
	where.addTo(command, true)
	return command
}
