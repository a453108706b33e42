package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
)

func configCommand() *cobra.Command {
	var flags serverFlags
	var forMCP bool
	command := &cobra.Command{
		Use:   "config",
		Short: "Print a server's settings for this folder, or a ready .mcp.json",
		Example: `  aiui-claude-channel config
  aiui-claude-channel config --mcp --allow-origin https://staging.example.com`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, level, err := flags.config(command)
			if err != nil {
				return err
			}
			if forMCP {
				return printMCPConfig(command.Flags())
			}
			cache, err := registry.CacheDir()
			if err != nil {
				return err
			}
			if config.Port == app.StablePort {
				config.Port = app.StablePortFor(config.Dir)
			}
			type channel struct {
				Source string `json:"source"`
				Mode   string `json:"mode"`
			}
			return printJSON(struct {
				Name    string         `json:"name"`
				Channel channel        `json:"channel"`
				Server  map[string]any `json:"server"`
			}{name, channel{"aiui", "two-way"}, map[string]any{
				"host": "127.0.0.1", "port": config.Port, "tag": config.Tag, "cwd": config.Dir, "inbox": config.Inbox,
				"allowOrigins": config.AllowOrigins, "logLevel": level.String(), "logContent": config.LogContent,
				"history": !flags.noHistory, "private": config.Private, "allowHosts": config.AllowHosts, "approvals": config.Approvals,
				"cache": cache, "attachments": filepath.Join(config.Dir, ".aiui-cache", "attachments"),
			}})
		},
	}
	flags.addTo(command)
	flags.addInboxTo(command.Flags())
	command.Flags().BoolVar(&forMCP, "mcp", false, "print a .mcp.json that runs the server with the other flags")
	return command
}

func printMCPConfig(flags *pflag.FlagSet) error {
	program, err := claudecode.Program()
	if err != nil {
		return err
	}
	var args []string
	flags.Visit(func(flag *pflag.Flag) {
		for _, value := range flagValues(flag) {
			switch {
			case flag.Name == "mcp":
			case flag.Value.Type() != "bool":
				args = append(args, "--"+flag.Name, value)
			case value == "true":
				args = append(args, "--"+flag.Name)
			}
		}
	})
	return printJSON(claudecode.MCPConfig(program, args...))
}
