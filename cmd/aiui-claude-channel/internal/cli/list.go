package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

func listCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "Show the live servers",
		Example: "  aiui-claude-channel list\n  aiui-claude-channel list --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			live, err := liveServers(command.Context())
			if err != nil {
				return err
			}
			var sessions map[int]claudecode.Session
			if len(live) > 0 {
				sessions = claudecode.Sessions(command.Context())
			}
			if asJSON {
				return printEntries(live, sessions)
			}
			if len(live) == 0 {
				say("%v", errNoServer)
				return nil
			}
			return printTable(live, sessions)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an array of registry entries")
	return command
}

func printEntries(live []domain.ServerInfo, sessions map[int]claudecode.Session) error {
	type entry struct {
		domain.ServerInfo
		Session json.RawMessage `json:"session,omitzero"`
	}
	entries := make([]entry, len(live))
	for i, server := range live {
		entries[i] = entry{server, sessions[server.PPID].JSON}
	}
	return printJSON(entries)
}

func printTable(live []domain.ServerInfo, sessions map[int]claudecode.Session) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TAG\tFOLDER\tPORT\tAGE\tSESSION")
	for _, server := range live {
		session := cmp.Or(sessions[server.PPID].Name, "-")
		if server.Kind == "debug" {
			session = "(debug: no model)"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", terminal.Line(server.Tag), terminal.Line(server.CWD), server.Port, age(server.StartedAt), terminal.Line(session))
	}
	return table.Flush()
}

func age(startedAt string) string {
	started, err := time.Parse(time.RFC3339, startedAt)
	switch age := time.Since(started); {
	case err != nil:
		return "-"
	case age < time.Minute:
		return fmt.Sprintf("%ds", int(age.Seconds()))
	case age < time.Hour:
		return fmt.Sprintf("%dm", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh", int(age.Hours()))
	default:
		return fmt.Sprintf("%dd", int(age.Hours()/24))
	}
}
