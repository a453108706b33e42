package cli

import (
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

// launcherFlags are what the npm package's launcher passes to mcp. They are accepted so that it can start this server.
var launcherFlags = [...]string{"launch-info", "sidecars"}

func addLauncherFlags(command *cobra.Command) {
	for _, flag := range launcherFlags {
		command.Flags().String(flag, "", "does nothing")
		command.Flags().Lookup(flag).Hidden = true
	}
}

func logLauncherFlags(command *cobra.Command, log *zap.Logger) {
	for _, flag := range launcherFlags {
		if command.Flags().Changed(flag) {
			log.Info("this flag of the npm package's launcher does nothing here", zap.String("flag", "--"+flag))
		}
	}
}
