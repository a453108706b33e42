package destination

import (
	"context"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Tagged returns the servers that a --tag names. It tries their tags, then Claude Code's names for
// their sessions, the ends of their folders' paths, their branches, and the starts of their tags.
func Tagged(ctx context.Context, servers []domain.ServerInfo, tag string) []domain.ServerInfo {
	if exact := filter(servers, func(s domain.ServerInfo) bool { return s.Tag == tag }); len(exact) > 0 {
		return exact
	}
	start := strings.TrimSuffix(tag, "…") // as list shows a long one
	found := filter(servers, func(s domain.ServerInfo) bool { return listing.EndsIn(s.CWD, tag) || s.CWD == tag })
	if len(found) == 0 {
		found = filter(servers, func(s domain.ServerInfo) bool { return branchOf(s.CWD) == tag })
	}
	if found = preferModels(found); len(found) == 0 {
		found = filter(servers, func(s domain.ServerInfo) bool { return strings.HasPrefix(s.Tag, start) })
	}
	if len(servers) <= 1 && len(found) == len(servers) { // a name could change nothing, and asking for them takes a while
		return found
	}
	sessions := claudecode.Sessions(ctx)
	named := filter(servers, func(s domain.ServerInfo) bool {
		name := sessions[s.PPID].Name
		return name == tag || start != tag && name != "" && strings.HasPrefix(name, start)
	})
	if len(named) > 0 {
		return named
	}
	return found
}

// covering returns the servers whose folder [Covers] dir.
func covering(servers []domain.ServerInfo, dir string) []domain.ServerInfo {
	return filter(servers, func(s domain.ServerInfo) bool { return Covers(s.CWD, dir) })
}

// NearestCovering returns the servers of the nearest folder that [Covers] dir.
func NearestCovering(servers []domain.ServerInfo, dir string) []domain.ServerInfo {
	return Nearest(covering(servers, dir), dir, folderOf)
}

func folderOf(server domain.ServerInfo) string { return server.CWD }

// likeliest returns the servers that a command run in dir may mean: those of the
// nearest folder that contains dir, or all of them if no folder does.
func likeliest(servers []domain.ServerInfo, dir string) []domain.ServerInfo {
	servers = preferModels(servers)
	nearest := Nearest(servers, dir, folderOf)
	if len(nearest) > 0 {
		return nearest
	}
	return servers
}

// preferModels leaves out the servers of the serve command, unless there are no others.
func preferModels(servers []domain.ServerInfo) []domain.ServerInfo {
	withModel := filter(servers, func(s domain.ServerInfo) bool { return s.Kind != "debug" })
	if len(withModel) > 0 {
		return withModel
	}
	return servers
}

func filter(servers []domain.ServerInfo, keep func(domain.ServerInfo) bool) []domain.ServerInfo {
	return slices.DeleteFunc(slices.Clone(servers), func(s domain.ServerInfo) bool { return !keep(s) })
}
