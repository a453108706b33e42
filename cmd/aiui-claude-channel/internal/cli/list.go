package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

func listCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "Show the live servers, and what each session is doing",
		Example: "  aiui-claude-channel list\n  aiui-claude-channel list --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			live, err := destination.LiveServers(command.Context())
			if err != nil {
				return err
			}
			var sessions map[int]claudecode.Session
			if len(live) > 0 {
				sessions = claudecode.Sessions(command.Context())
			}
			states := destination.Healths(command.Context(), live)
			// In older hosts Esc fires no hook, so a server that nobody waits on may not know of it.
			for i, server := range live {
				if state := sessions[server.PPID].State; state != "" && state != states[i].Activity.State && !states[i].Delivery.Relay {
					states[i].Activity = domain.Activity{State: state}
				}
			}
			if asJSON {
				return printEntries(live, states, sessions)
			}
			if len(live) == 0 {
				say("%v", destination.ErrNoServer)
				return nil
			}
			return printTable(live, states, sessions)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an array of registry entries, each with its activity and way of delivery")
	return command
}

func printEntries(live []domain.ServerInfo, states []domain.Health, sessions map[int]claudecode.Session) error {
	type entry struct {
		domain.ServerInfo
		Activity domain.Activity `json:"activity"`
		Delivery domain.Delivery `json:"delivery,omitzero"`
		Session  json.RawMessage `json:"session,omitzero"`
	}
	entries := make([]entry, len(live))
	for i, server := range live {
		entries[i] = entry{server, states[i].Activity, states[i].Delivery, sessions[server.PPID].JSON}
	}
	return printJSON(entries)
}

func printTable(live []domain.ServerInfo, states []domain.Health, sessions map[int]claudecode.Session) error {
	rows := make([]listing.Row, len(live))
	for i, server := range live {
		rows[i] = listing.Row{ServerInfo: server, Activity: states[i].Activity, Delivery: states[i].Delivery, SessionName: sessions[server.PPID].Name}
	}
	return printLine(listing.Table(rows))
}
