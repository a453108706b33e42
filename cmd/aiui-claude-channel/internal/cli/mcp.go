package cli

import (
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/mcp"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/claudecode"
)

func mcpCommand(version string) *cobra.Command {
	var flags serverFlags
	var inbox bool
	var toolNameLimit int
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Run the channel over stdio; Claude Code starts this",
		Example: `  claude mcp add aiui -- aiui-claude-channel mcp --tag shop
  aiui-claude-channel mcp --inbox   # for an MCP host that has no channels`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			var host *mcp.Server
			return flags.run(command, func(config *app.Config) {
				log := config.Logger.With(zap.String("tag", config.Tag))
				log.Info("starting", zap.String("version", version), zap.Bool("inbox", inbox), zap.Bool("hooks", os.Getenv(claudecode.HooksVariable) != ""))
				host = mcp.NewServer(mcp.Options{Version: version, Inbox: inbox, Session: ownSession, Logger: log})
				if config.Inbox, config.ToolNameLimit = inbox, toolNameLimit; !inbox {
					config.Sink = host
				}
			}, func(ctx context.Context, server *app.Server) error {
				return host.Serve(ctx, server, pollable(os.Stdin), pollable(os.Stdout))
			})
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&inbox, "inbox", false, "push nothing, and let the model fetch prompts with the inbox tool")
	command.Flags().IntVar(&toolNameLimit, "tool-name-limit", 53, "the longest name of a page tool; lower it if the server is not named aiui")
	return command
}

func ownSession(ctx context.Context) json.RawMessage {
	return claudecode.Sessions(ctx)[os.Getppid()].JSON
}
