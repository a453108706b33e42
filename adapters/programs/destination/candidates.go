package destination

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Tagged returns the servers that a --tag names: those with that very tag, or else
// those whose folder has that name, or else those whose tag begins with it.
func Tagged(servers []domain.ServerInfo, tag string) []domain.ServerInfo {
	exact := filter(servers, func(s domain.ServerInfo) bool { return s.Tag == tag })
	if len(exact) > 0 {
		return exact
	}
	byFolder := filter(servers, func(s domain.ServerInfo) bool { return filepath.Base(s.CWD) == tag })
	if len(byFolder) > 0 {
		return preferModels(byFolder)
	}
	start := strings.TrimSuffix(tag, "…") // as list shows a long one
	return filter(servers, func(s domain.ServerInfo) bool { return strings.HasPrefix(s.Tag, start) })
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
