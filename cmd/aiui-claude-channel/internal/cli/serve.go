package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/printer"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
)

func serveCommand() *cobra.Command {
	var flags serverFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the channel with no Claude Code, and print the prompts",
		Example: `  aiui-claude-channel serve
  aiui-claude-channel serve --port 8787 2>/dev/null   # prompts only, no log`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := flags.open(command)
			if err != nil {
				return err
			}
			out := printer.New(func(text string) error {
				err := printLine(text)
				if err != nil {
					server.log.Error("stdout is broken", zap.Error(err))
					server.end(err)
				}
				return err
			})
			server.config.Sink, server.config.Debug = out, true
			return server.run(func(started *app.Server) {
				out.Begin(fmt.Sprintf(`AIUI_CHANNEL_SERVE {"port":%d,"pid":%d,"debug":true}`, started.Info().Port, started.Info().PID))
			})
		},
	}
	flags.addTo(command)
	return command
}
