package destination

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// ErrNoServer means that the registry has no live server at all.
var ErrNoServer = errors.New("no channel server is running; start one with `aiui-claude-channel claude`, or `aiui-claude-channel serve` to try it without Claude Code")

// Choose picks a server from the registry, and never guesses between several.
// It stays with its previous choice for as long as that one runs.
func (d *Destination) Choose(ctx context.Context) (domain.ServerInfo, error) {
	live, err := LiveServers(ctx)
	if err != nil {
		return domain.ServerInfo{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	candidates, err := d.candidates(ctx, live)
	if err != nil {
		return domain.ServerInfo{}, err
	}
	if slices.Contains(candidates, d.previous) {
		return d.previous, nil
	}
	server := candidates[0]
	if len(candidates) > 1 {
		server, err = d.ask(candidates)
		if err != nil {
			return domain.ServerInfo{}, err
		}
	} else if d.Warn != nil && d.Tag == "" && !Covers(server.CWD, d.Dir) {
		if err := d.leaveFolder(server); err != nil {
			return domain.ServerInfo{}, err
		}
	}
	d.previous = server
	return server, nil
}

// leaveFolder decides about the only server, which is not Dir's. Another repository's needs the user's word, since Claude would work there.
func (d *Destination) leaveFolder(server domain.ServerInfo) error {
	worktree := worktreeOf(d.Dir)
	if worktree == "" || worktree == worktreeOf(server.CWD) {
		d.Warn("warning: no session runs for this folder, so this goes to the one in %s. `--dir .` would refuse.", server.CWD)
		return nil
	}
	elsewhere := fmt.Sprintf("the only session runs in %s, outside this git worktree", terminal.Line(server.CWD))
	if d.MayAsk && terminal.Is(os.Stdin) {
		if yes, err := terminal.Confirm("Note that " + elsewhere + ". Use it?"); yes || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s: start one here, or name that one with --tag %s", elsewhere, terminal.Line(server.Tag))
}

// Matching returns all the live servers that the destination allows.
func (d *Destination) Matching(ctx context.Context) ([]domain.ServerInfo, error) {
	live, err := LiveServers(ctx)
	if d.OnlyCovering {
		live = covering(live, d.Dir)
	}
	if d.Tag != "" {
		live = Tagged(ctx, live, d.Tag)
	}
	return live, err
}

// taggedLiveOrEnded returns the servers that a tag names, for a command that can use one that has ended.
// A live one counts for more, and a short tag that fits servers of several folders is refused.
func taggedLiveOrEnded(ctx context.Context, live, ended []domain.ServerInfo, tag string) ([]domain.ServerInfo, error) {
	tagged, liveTagged := Tagged(ctx, slices.Concat(live, ended), tag), Tagged(ctx, live, tag)
	// An ended server's whole tag still counts for more than the start of a live one's.
	if len(liveTagged) > 1 {
		return nil, fmt.Errorf("several servers match the tag %q:%s", tag, numbered(liveTagged))
	}
	if len(liveTagged) > 0 && (liveTagged[0].Tag == tag || tagged[0].Tag != tag) {
		tagged = liveTagged
	}
	for _, server := range tagged {
		if server.Tag != tag && server.CWD != tagged[0].CWD {
			return nil, fmt.Errorf("the tag %q fits both %s and %s", tag, describeOwner(tagged[0]), describeOwner(server))
		}
	}
	return tagged, nil
}

// describeOwner names a server by what its log tells of it.
func describeOwner(server domain.ServerInfo) string {
	return terminal.Line(fmt.Sprintf("%s (pid %d, tag %s)", server.CWD, server.PID, server.Tag))
}

// candidates returns at least one server, or says why none will do.
func (d *Destination) candidates(ctx context.Context, live []domain.ServerInfo) ([]domain.ServerInfo, error) {
	if len(live) == 0 {
		return nil, ErrNoServer
	}
	allowed := live
	if d.OnlyCovering {
		allowed = covering(live, d.Dir)
	}
	if len(allowed) == 0 {
		return nil, fmt.Errorf("no session runs in %s, or above it in the same git worktree. These are running:%s", d.Dir, numbered(live))
	}
	if d.Tag == "" {
		return likeliest(allowed, d.Dir), nil
	}
	tagged := Tagged(ctx, allowed, d.Tag)
	if d.previous.CWD != "" {
		// Once its server has ended, a short tag may come to match another project's.
		tagged = slices.DeleteFunc(tagged, func(s domain.ServerInfo) bool { return s.CWD != d.previous.CWD })
	}
	if len(tagged) == 0 {
		return nil, fmt.Errorf("no live server has the tag %q. These could be used:%s", d.Tag, numbered(allowed))
	}
	return tagged, nil
}

func (d *Destination) ask(candidates []domain.ServerInfo) (domain.ServerInfo, error) {
	if d.Tag != "" {
		return domain.ServerInfo{}, fmt.Errorf("several servers match the tag %q:%s", d.Tag, numbered(candidates))
	}
	if !d.MayAsk || !terminal.Is(os.Stdin) {
		return domain.ServerInfo{}, fmt.Errorf("several servers are running; choose one with --tag:%s%s", numbered(candidates), twinsAdvice(candidates))
	}
	answer, err := terminal.Ask(fmt.Sprintf("Several servers are running:\n%s%s\nWhich one? [1-%d] ",
		listing.Choices(candidates), twinsAdvice(candidates), len(candidates)))
	if err != nil {
		return domain.ServerInfo{}, err
	}
	number, err := strconv.Atoi(strings.TrimSpace(answer))
	if err != nil || number < 1 || number > len(candidates) {
		return domain.ServerInfo{}, fmt.Errorf("%q is none of the numbers, so no server was chosen", answer)
	}
	return candidates[number-1], nil
}

// twinsAdvice explains two servers of one session, between which a user has no way to choose.
func twinsAdvice(servers []domain.ServerInfo) string {
	if len(servers) != 2 || servers[0].PPID != servers[1].PPID || servers[0].CWD != servers[1].CWD || servers[0].Kind == "debug" {
		return ""
	}
	return "\nOne program started both. If they are the plugin's and the project's,\nrun `aiui-claude-channel init` and restart Claude Code."
}

// numbered lists servers in an error, which may be read in a log, and so cuts nothing.
func numbered(servers []domain.ServerInfo) string {
	var list strings.Builder
	for i, server := range servers {
		fmt.Fprintf(&list, "\n  %d) %s", i+1, listing.Describe(server))
	}
	return list.String()
}
