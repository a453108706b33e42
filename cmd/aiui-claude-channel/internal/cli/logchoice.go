package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// likeliestFirst orders logs that come newest first: the nearest folder's lead, and then live ones before ended ones.
func likeliestFirst(runs []*logs.Run, live []domain.ServerInfo, dir string) []*logs.Run {
	nearest := destination.Nearest(runs, dir, func(run *logs.Run) string { return run.CWD })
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
	own := slices.DeleteFunc(slices.Clone(runs), func(run *logs.Run) bool { return !destination.Covers(run.CWD, dir) })
	servers := destination.NearestCovering(live, dir)
	// The log of a folder below the live server's is the nearer one, even if it has ended.
	serverIsNearest := len(servers) > 0 && (len(own) == 0 || destination.Contains(own[0].CWD, servers[0].CWD))
	switch {
	case serverIsNearest && (len(own) == 0 || !isLogOfAny(own[0], servers)):
		return nil, errNoLog(servers[0])
	case len(runs) == 0:
		return nil, errors.New("there are no logs yet")
	case len(own) == 0:
		return nil, fmt.Errorf("no server of this folder has a log; --tag shows another folder's, such as %s", destination.DescribeOwner(ownerOf(runs[0])))
	}
	return own, nil
}

// taggedRuns returns the logs of the servers that a tag names. A search takes every log that it fits.
func taggedRuns(runs []*logs.Run, live []domain.ServerInfo, tag string, searching bool) (_ []*logs.Run, err error) {
	var ended []domain.ServerInfo
	for _, run := range runs {
		if !isLogOfAny(run, live) {
			ended = append(ended, ownerOf(run))
		}
	}
	tagged := destination.Tagged(slices.Concat(live, ended), tag)
	if len(tagged) == 0 {
		return nil, fmt.Errorf("no log has the tag %q", tag)
	}
	if !searching {
		if tagged, err = destination.TaggedLiveOrEnded(live, ended, tag); err != nil {
			return nil, err
		}
	}
	runs = slices.DeleteFunc(runs, func(run *logs.Run) bool { return !isLogOfAny(run, tagged) })
	if len(runs) == 0 {
		return nil, errNoLog(tagged[0])
	}
	return runs, nil
}

func errNoLog(server domain.ServerInfo) error {
	return fmt.Errorf("the server in %s has no log: it keeps none, or nothing has reached its --log-level", destination.DescribeOwner(server))
}

func isLogOfAny(run *logs.Run, servers []domain.ServerInfo) bool {
	return slices.ContainsFunc(servers, func(server domain.ServerInfo) bool { return run.PID == server.PID && run.Tag == server.Tag })
}

// ownerOf returns what a log tells of its server.
func ownerOf(run *logs.Run) domain.ServerInfo {
	return domain.ServerInfo{Tag: run.Tag, PID: run.PID, CWD: run.CWD}
}
