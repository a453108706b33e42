package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/doctor"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

func doctorCommand(version string) *cobra.Command {
	options := doctor.Options{Version: version, Output: os.Stdout}
	var page string
	var send bool
	var where sessionFlags
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the whole path of a prompt, and say how to fix what is wrong",
		Example: `  aiui-claude-channel doctor
  aiui-claude-channel doctor --origin https://staging.example.com --send`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Timeout <= 0 {
				return usageError{errors.New("--timeout must be above zero")}
			}
			var err error
			if page != "" {
				options.Origin, err = doctor.OriginOf(page)
				if err != nil {
					return usageError{fmt.Errorf("--origin: %w", err)}
				}
			}
			options.Destination, err = where.destination()
			if err != nil {
				return err
			}
			options.Paint = terminal.Painter(os.Stdout)
			options.Width = terminal.Width(os.Stdout)
			options.MaySend = func() bool { return send || agreesToTestPrompt() }
			if !doctor.Run(command.Context(), options) {
				return errReported
			}
			return nil
		},
	}
	where.addTo(command, false)
	command.Flags().StringVar(&page, "origin", "", "also check that a page at this `URL` is let in")
	command.Flags().BoolVar(&options.Media, "media", false, "also check speech and video where they are not set up")
	command.Flags().BoolVar(&send, "send", false, "send a test prompt without asking; it costs one model turn")
	command.Flags().DurationVar(&options.Timeout, "timeout", time.Minute, "how long to wait for the test prompt's answer")
	return command
}

func agreesToTestPrompt() bool {
	if !terminal.Is(os.Stdin) {
		return false
	}
	yes, _ := terminal.Confirm("Send a test prompt? It costs one model turn.") // no answer is a no
	return yes
}
