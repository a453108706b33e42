package cli

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
)

func mcpCommand(version string) *cobra.Command {
	var flags serverFlags
	var toolNameLimit int
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Run the channel over stdio; Claude Code starts this",
		Example: `  claude mcp add aiui -- aiui-claude-channel mcp --tag shop
  aiui-claude-channel mcp --inbox   # for an MCP host that has no channels`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := flags.open(command)
			if err != nil {
				return err
			}
			hooks := claudecode.HasHooks(server.config.Dir)
			server.log.Info("starting", zap.String("version", version), zap.Bool("inbox", flags.inbox), zap.Bool("hooks", hooks))
			logLauncherFlags(command, server.log)
			config := &server.config
			config.ToolNameLimit = toolNameLimit
			config.Stdio = &app.Stdio{In: pollable(os.Stdin), Out: pollable(os.Stdout), Version: version, Session: ownSession, OnEnd: server.end}
			config.Stdio.Hooks, config.Stdio.WhyNotTaken = hooks, func() string { return claudecode.WhyNotTaken(config.Dir) }
			config.Stdio.Launched = claudecode.WasLaunched()
			if _, err := exec.LookPath("claude"); err == nil {
				config.HostState = claudecode.ParentState
			}
			return server.run(func(*app.Server) {})
		},
	}
	flags.addTo(command)
	addLauncherFlags(command)
	flags.addInboxTo(command.Flags())
	command.Flags().IntVar(&toolNameLimit, "tool-name-limit", 53, "the longest name of a page tool; lower it if the server is not named aiui")
	return command
}

func ownSession(ctx context.Context) json.RawMessage {
	return claudecode.Sessions(ctx)[os.Getppid()].JSON
}
