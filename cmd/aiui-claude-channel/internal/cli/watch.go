package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/watch"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/signals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

func watchCommand() *cobra.Command {
	var flags sendFlags
	var match patternFlag
	var masking maskFlag
	request := watch.Request{Process: process}
	command := &cobra.Command{
		Use:   "watch [flags] INSTRUCTION",
		Short: "Pass a log through, and send its matching lines in batches",
		Long: "Copy stdin to stdout. Matching lines, with the stack traces under them, go to this project's session\n" +
			"as data, in one prompt for each burst, with repeats folded and counted, and secrets masked.\n" +
			"The answers are printed on stderr.",
		Example: `  npm run dev 2>&1 | aiui-claude-channel watch --match 'Error|ERROR' "Find the cause of this."`,
		Args:    oneInstruction,
		RunE: func(command *cobra.Command, args []string) error {
			if request.Quiet < 0 || request.Every <= 0 {
				return usageError{errors.New("--every must be above zero, and --quiet cannot be negative")}
			}
			if request.Again < 0 || request.Before < 0 || request.Before > watch.MaxBefore {
				return usageError{fmt.Errorf("--before must be from 0 to %d, and --again cannot be negative", watch.MaxBefore)}
			}
			if terminal.Is(os.Stdin) {
				return usageError{errors.New("stdin is a terminal; pipe a log in, as in: tail -F dev.log | aiui-claude-channel watch INSTRUCTION")}
			}
			to, err := flags.projectSession()
			if err != nil {
				return err
			}
			request.Destination = to
			request.Instruction = args[0]
			request.Match = match.pattern
			request.Masker = masking.applyTo(to)
			signals.SurviveBrokenPipe()
			interrupt, err := request.Run(command.Context())
			if interrupt != nil {
				return exitCode(programs.ExitCode(interrupt))
			}
			return err
		},
	}
	command.Flags().Var(&match, "match", "send only the lines that match this `regexp`")
	command.Flags().DurationVar(&request.Quiet, "quiet", 2*time.Second, "send once no line has matched for this long")
	command.Flags().DurationVar(&request.Every, "every", 30*time.Second, "send at most once in this time, and wait no longer for quiet")
	command.Flags().IntVar(&request.Before, "before", 0, "send this `number` of the lines above each match too")
	command.Flags().DurationVar(&request.Again, "again", 10*time.Minute, "hold back and count what was already sent within this time")
	masking.addTo(command)
	flags.addTo(command)
	return command
}
