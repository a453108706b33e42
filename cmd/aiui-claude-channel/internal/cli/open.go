package cli

import (
	"fmt"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
)

func openCommand() *cobra.Command {
	var tag string
	command := &cobra.Command{
		Use:     "open",
		Short:   "Open the console in the browser, and print its URL",
		Example: "  aiui-claude-channel open\n  aiui-claude-channel open --tag shop",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := chooseServer(command.Context(), tag)
			if err != nil {
				return err
			}
			url := discover.URL(server) + "/"
			err = printLine(url)
			if err != nil {
				return err
			}
			browser.Stdout = os.Stderr
			err = browser.OpenURL(url)
			if err != nil {
				return fmt.Errorf("no browser was opened, so open the URL yourself: %w", err)
			}
			return nil
		},
	}
	addTagFlag(command, &tag)
	return command
}
