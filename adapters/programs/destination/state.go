package destination

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Rows asks each server how it stands. For one that does not say, the activity is unknown.
func Rows(ctx context.Context, servers []domain.ServerInfo, clientOf func(domain.ServerInfo) *client.Client) []listing.Row {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	rows := make([]listing.Row, len(servers))
	var asking sync.WaitGroup
	for i, server := range servers {
		asking.Go(func() {
			channel := clientOf(server)
			health, _ := channel.Health(ctx) // it may have ended since it was listed
			health.Activity.State = cmp.Or(health.Activity.State, domain.ActivityUnknown)
			rows[i] = listing.Row{ServerInfo: server, Activity: health.Activity, Delivery: health.Delivery, Branch: branchOf(server.CWD)}
			var running struct {
				Prompts []domain.HistoryEntry `json:"prompts"`
			}
			if channel.Call(ctx, http.MethodGet, "/prompts?running=true", nil, nil, &running) == nil && len(running.Prompts) > 0 && running.Prompts[0].Running {
				rows[i].Working = listing.Start(running.Prompts[0])
			}
		})
	}
	asking.Wait()
	return rows
}

// States returns the sessions of a registry for the console of one of them, which has this pid. It uses no key.
func States(ctx context.Context, servers ports.Registry, ownPID int) ([]domain.SessionState, error) {
	live, err := liveIn(ctx, servers)
	if err != nil {
		return nil, err
	}
	isShown := func(s domain.ServerInfo) bool { return !s.Private || s.PID == ownPID }
	shown := filter(live, isShown)
	var states []domain.SessionState
	for _, row := range Rows(ctx, shown, func(s domain.ServerInfo) *client.Client { return ClientWith(s, "") }) {
		states = append(states, domain.SessionState{
			Name: listing.Name(row.ServerInfo, shown), Tag: row.Tag, CWD: row.CWD, URL: URL(row.ServerInfo), Current: row.PID == ownPID, Private: row.Private,
			Branch: row.Branch, Working: row.Working, Queued: row.Delivery.Queued, NeedsUser: row.NeedsUser(),
		})
	}
	for _, server := range live {
		if !isShown(server) {
			states = append(states, domain.SessionState{Name: fmt.Sprint("port ", server.Port), URL: URL(server), Private: true})
		}
	}
	return states, nil
}

// branchOf returns the branch that is checked out where dir is, or "". It reads git's files, since running git for each server would be slow.
func branchOf(dir string) string {
	worktree := worktreeOf(dir)
	if worktree == "" {
		return ""
	}
	gitDir := filepath.Join(worktree, ".git")
	if link, err := os.ReadFile(gitDir); err == nil { // a linked worktree's file says where its folder is
		if gitDir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")); !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(worktree, gitDir)
		}
	}
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	branch, found := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !found || branch == ".invalid" { // a detached HEAD, or a repository that keeps its refs in a table
		return ""
	}
	return branch
}
