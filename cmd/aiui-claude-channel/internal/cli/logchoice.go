package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// likeliestFirst orders logs that come newest first: the nearest folder's lead, and then live ones before ended ones.
func likeliestFirst(runs []*logs.Run, live []domain.ServerInfo, dir string) []*logs.Run {
	nearest := discover.Nearest(runs, dir, func(run *logs.Run) string { return run.CWD })
	rank := func(run *logs.Run) (rank int) {
		if !slices.Contains(nearest, run) {
			rank += 2
		}
		if !isLogOfAny(run, live) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(runs, func(a, b *logs.Run) int { return rank(a) - rank(b) })
	return runs
}

// projectRuns returns the logs of the project that holds dir. It never lets another server's log stand in for a missing one.
func projectRuns(runs []*logs.Run, live []domain.ServerInfo, dir string) ([]*logs.Run, error) {
	own := slices.DeleteFunc(slices.Clone(runs), func(run *logs.Run) bool { return !discover.Covers(run.CWD, dir) })
	servers := discover.Nearest(discover.Covering(live, dir), dir, func(server domain.ServerInfo) string { return server.CWD })
	// The log of a folder below the live server's is the nearer one, even if it has ended.
	serverIsNearest := len(servers) > 0 && (len(own) == 0 || discover.Contains(own[0].CWD, servers[0].CWD))
	switch {
	case serverIsNearest && (len(own) == 0 || !isLogOfAny(own[0], servers)):
		return nil, errNoLog(servers[0])
	case len(runs) == 0:
		return nil, errors.New("there are no logs yet")
	case len(own) == 0:
		return nil, fmt.Errorf("no server of this folder has a log; --tag shows another folder's, such as %s", describeOwner(ownerOf(runs[0])))
	}
	return own, nil
}

// taggedRuns reads a tag as the other commands do. A search takes every log that it fits. Otherwise it
// means a live server if it fits one, and a short tag that fits servers of several folders is refused.
func taggedRuns(runs []*logs.Run, live []domain.ServerInfo, tag string, searching bool) ([]*logs.Run, error) {
	servers := slices.Clone(live)
	for _, run := range runs {
		if !isLogOfAny(run, live) {
			servers = append(servers, ownerOf(run))
		}
	}
	tagged := discover.Tagged(servers, tag)
	if len(tagged) == 0 {
		return nil, fmt.Errorf("no log has the tag %q", tag)
	}
	if !searching {
		liveTagged := discover.Tagged(live, tag)
		// An ended server's whole tag still counts for more than the start of a live one's.
		if len(liveTagged) > 0 && (liveTagged[0].Tag == tag || tagged[0].Tag != tag) {
			tagged = liveTagged
		}
		for _, server := range tagged {
			if server.Tag != tag && server.CWD != tagged[0].CWD {
				return nil, fmt.Errorf("the tag %q fits both %s and %s", tag, describeOwner(tagged[0]), describeOwner(server))
			}
		}
	}
	runs = slices.DeleteFunc(runs, func(run *logs.Run) bool { return !isLogOfAny(run, tagged) })
	if len(runs) == 0 {
		return nil, errNoLog(tagged[0])
	}
	return runs, nil
}

func errNoLog(server domain.ServerInfo) error {
	return fmt.Errorf("the server in %s has no log: it keeps none, or nothing has reached its --log-level", describeOwner(server))
}

func isLogOfAny(run *logs.Run, servers []domain.ServerInfo) bool {
	return slices.ContainsFunc(servers, func(server domain.ServerInfo) bool { return run.PID == server.PID && run.Tag == server.Tag })
}

// ownerOf returns what a log tells of its server.
func ownerOf(run *logs.Run) domain.ServerInfo {
	return domain.ServerInfo{Tag: run.Tag, PID: run.PID, CWD: run.CWD}
}

func describeOwner(server domain.ServerInfo) string {
	return terminal.Line(fmt.Sprintf("%s (pid %d, tag %s)", server.CWD, server.PID, server.Tag))
}
