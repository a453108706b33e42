package cli

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/hook"
)

const hookTimeout = 600 * time.Millisecond

// hookCommand can neither fail nor print: its output would reach the model, and exit code 2 would block the user's prompt.
func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "hook",
		Short:              "Report an event to the servers; older settings run this",
		Example:            `  echo '{"hook_event_name":"Stop","session_id":"s1"}' | aiui-claude-channel hook`,
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			if asksForHelp(args) {
				return command.Help()
			}
			ctx, done := context.WithTimeout(command.Context(), hookTimeout)
			go func() {
				defer done()
				input, _ := io.ReadAll(io.LimitReader(os.Stdin, 64<<20))
				if cache, err := registry.CacheDir(); err == nil {
					hook.Report(ctx, registry.New(cache), input)
				}
			}()
			<-ctx.Done()
			return nil
		},
	}
}
