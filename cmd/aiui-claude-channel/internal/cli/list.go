package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

func listCommand() *cobra.Command {
	var asJSON bool
	var where sessionFlags
	command := &cobra.Command{
		Use:     "list",
		Short:   "Show the live servers, and what each session is doing",
		Example: "  aiui-claude-channel list\n  aiui-claude-channel list --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			live, clientOf, err := serversToList(command.Context(), &where)
			if err != nil {
				return err
			}
			var sessions map[int]claudecode.Session
			if len(live) > 0 {
				sessions = claudecode.Sessions(command.Context())
			}
			rows := destination.Rows(command.Context(), live, clientOf)
			for i, row := range rows {
				rows[i].SessionName = sessions[row.PPID].Name
				// In older hosts Esc fires no hook, so a server that nobody waits on may not know of it.
				if state := sessions[row.PPID].State; state != "" && state != row.Activity.State && !row.Delivery.Relay {
					rows[i].Activity = domain.Activity{State: state}
				}
			}
			if asJSON {
				return printEntries(rows, sessions)
			}
			if len(live) == 0 && (where.tag != "" || where.dir != "") {
				return errors.New("no live server matches; `aiui-claude-channel list` shows them all")
			}
			if len(live) == 0 {
				say("%v", destination.ErrNoServer)
				return nil
			}
			return printLine(listing.Table(rows))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an array of registry entries, each with what its session is doing")
	where.addTo(command, false)
	return command
}

func serversToList(ctx context.Context, where *sessionFlags) ([]domain.ServerInfo, func(domain.ServerInfo) *client.Client, error) {
	to, err := where.destination()
	if err != nil {
		return nil, nil, err
	}
	if to.URL == nil {
		live, err := to.Matching(ctx)
		return live, destination.Client, err
	}
	session, err := to.Connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	return []domain.ServerInfo{session.ServerInfo}, func(domain.ServerInfo) *client.Client { return session.Client }, nil
}

func printEntries(rows []listing.Row, sessions map[int]claudecode.Session) error {
	type entry struct {
		domain.ServerInfo
		Activity  domain.Activity `json:"activity"`
		Delivery  domain.Delivery `json:"delivery,omitzero"`
		Branch    string          `json:"branch,omitzero"`
		Working   string          `json:"working,omitzero"`
		NeedsUser bool            `json:"needsUser,omitzero"`
		Session   json.RawMessage `json:"session,omitzero"`
	}
	entries := make([]entry, len(rows))
	for i, row := range rows {
		entries[i] = entry{row.ServerInfo, row.Activity, row.Delivery, row.Branch, row.Working, row.NeedsUser(), sessions[row.PPID].JSON}
	}
	return printJSON(entries)
}
