package destination

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Log returns the likeliest log that has lines about a subject, and whose it is. With follow, those lines may be still to come.
func (d *Destination) Log(ctx context.Context, subject logs.Subject, follow bool) (run *logs.Run, filter *logs.Filter, owner string, err error) {
	cache, err := registry.CacheDir()
	if err != nil {
		return nil, nil, "", err
	}
	live, _ := LiveServers(ctx) // logs can be read without the registry
	if len(live) > 0 {
		logs.AwaitQueued()
	}
	runs := likeliestFirst(logs.Runs(logs.Dir(cache)), live, d.Dir)
	if d.OnlyCovering {
		live, runs = covering(live, d.Dir), slices.DeleteFunc(runs, func(run *logs.Run) bool { return !Covers(run.CWD, d.Dir) })
	}
	searching := subject.Prompt != "" || subject != logs.Subject{} && !follow
	switch {
	case d.Tag != "":
		runs, err = taggedRuns(ctx, runs, live, d.Tag, searching)
	case !searching:
		runs, err = projectRuns(runs, live, d.Dir)
	}
	if err != nil {
		return nil, nil, "", err
	}
	for _, run := range runs {
		if filter, err := logs.NewFilter(run, subject); err != nil || filter.Found() || !searching {
			return run, filter, describeOwner(ownerOf(run)), err
		}
	}
	return nil, nil, "", logs.ErrNotMentioned
}

// endedServers returns what the logs tell of the servers that no longer run.
func endedServers(runs []*logs.Run, live []domain.ServerInfo) (ended []domain.ServerInfo) {
	for _, run := range runs {
		if !isLogOfAny(run, live) {
			ended = append(ended, ownerOf(run))
		}
	}
	return ended
}

// likeliestFirst orders logs that come newest first: the nearest folder's lead, and then live ones before ended ones.
func likeliestFirst(runs []*logs.Run, live []domain.ServerInfo, dir string) []*logs.Run {
	nearest := Nearest(runs, dir, func(run *logs.Run) string { return run.CWD })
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
	own := slices.DeleteFunc(slices.Clone(runs), func(run *logs.Run) bool { return !Covers(run.CWD, dir) })
	servers := NearestCovering(live, dir)
	// The log of a folder below the live server's is the nearer one, even if it has ended.
	serverIsNearest := len(servers) > 0 && (len(own) == 0 || Contains(own[0].CWD, servers[0].CWD))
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

// taggedRuns returns the logs of the servers that a tag names. A search takes every log that it fits.
func taggedRuns(ctx context.Context, runs []*logs.Run, live []domain.ServerInfo, tag string, searching bool) (_ []*logs.Run, err error) {
	ended := endedServers(runs, live)
	tagged := Tagged(ctx, slices.Concat(live, ended), tag)
	if len(tagged) == 0 {
		return nil, fmt.Errorf("no log has the tag %q", tag)
	}
	if !searching {
		if tagged, err = taggedLiveOrEnded(ctx, live, ended, tag); err != nil {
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
	return fmt.Errorf("the server in %s has no log: it keeps none, or nothing has reached its --log-level", describeOwner(server))
}

func isLogOfAny(run *logs.Run, servers []domain.ServerInfo) bool {
	return slices.ContainsFunc(servers, func(server domain.ServerInfo) bool { return run.PID == server.PID && run.Tag == server.Tag })
}

// ownerOf returns what a log tells of its server.
func ownerOf(run *logs.Run) domain.ServerInfo {
	return domain.ServerInfo{Tag: run.Tag, PID: run.PID, CWD: run.CWD}
}
