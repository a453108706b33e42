package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

var errNoServer = errors.New("no channel server is running; start one with `aiui-claude-channel claude`, or `aiui-claude-channel serve` to try it without Claude Code")

// workingDir resolves links, so that a project has one port however a shell reached it.
func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("finding the working directory: %w", err)
	}
	return filepath.EvalSymlinks(dir)
}

func liveServers(ctx context.Context) ([]domain.ServerInfo, error) {
	cache, err := registry.CacheDir()
	if err != nil {
		return nil, err
	}
	return discover.Live(ctx, registry.New(cache))
}

// chooseServer never guesses: between several it asks on a terminal, and otherwise fails.
func chooseServer(ctx context.Context, tag string) (domain.ServerInfo, error) {
	live, err := liveServers(ctx)
	if err != nil {
		return domain.ServerInfo{}, err
	}
	dir, _ := workingDir() // without one, no server is nearest
	candidates := discover.Candidates(live, tag, dir)
	switch {
	case len(live) == 0:
		return domain.ServerInfo{}, errNoServer
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) == 0:
		return domain.ServerInfo{}, fmt.Errorf("no live server has the tag %q. These are running:%s", tag, numbered(live))
	case tag != "":
		return domain.ServerInfo{}, fmt.Errorf("several servers have the tag %q:%s", tag, numbered(candidates))
	case !terminal.Is(os.Stdin):
		return domain.ServerInfo{}, fmt.Errorf("several servers are running; choose one with --tag:%s", numbered(candidates))
	}
	answer, err := terminal.Ask(fmt.Sprintf("Several servers are running:%s\nWhich one? [1-%d] ", numbered(candidates), len(candidates)))
	if err != nil {
		return domain.ServerInfo{}, err
	}
	if n, _ := strconv.Atoi(strings.TrimSpace(answer)); n >= 1 && n <= len(candidates) {
		return candidates[n-1], nil
	}
	return domain.ServerInfo{}, fmt.Errorf("%q is none of the numbers, so no server was chosen", answer)
}

func numbered(servers []domain.ServerInfo) string {
	var list strings.Builder
	for i, server := range servers {
		fmt.Fprintf(&list, "\n  %d) %s", i+1, describe(server))
	}
	return list.String()
}

func describe(server domain.ServerInfo) string {
	debug := ""
	if server.Kind == "debug" {
		debug = ", debug: no model"
	}
	return terminal.Line(fmt.Sprintf("%s (port %d, tag %s%s)", server.CWD, server.Port, server.Tag, debug))
}

// addTagFlag adds --tag, which completes to the tags of live servers.
func addTagFlag(command *cobra.Command, tag *string) {
	command.Flags().StringVar(tag, "tag", "", "use the server with this tag")
	_ = command.RegisterFlagCompletionFunc("tag", func(command *cobra.Command, _ []string, _ string) (tags []string, _ cobra.ShellCompDirective) {
		live, _ := liveServers(command.Context())
		for _, server := range live {
			tags = append(tags, terminal.Line(server.Tag)+"\t"+terminal.Line(server.CWD))
		}
		return tags, cobra.ShellCompDirectiveNoFileComp
	})
}
