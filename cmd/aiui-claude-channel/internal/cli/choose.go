package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

var errNoServer = destination.ErrNoServer

// workingDir resolves links, so that a project has one port however a shell reached it.
func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("finding the working directory: %w", err)
	}
	return filepath.EvalSymlinks(dir)
}

func liveServers(ctx context.Context) ([]domain.ServerInfo, error) {
	return destination.LiveServers(ctx)
}

// chooseServer never guesses: between several it asks on a terminal, and otherwise fails.
func chooseServer(ctx context.Context, tag string) (domain.ServerInfo, error) {
	dir, _ := workingDir() // without one, no server is nearest
	to := destination.Destination{Tag: tag, Dir: dir, MayAsk: true}
	return to.Choose(ctx)
}

// addTagFlag adds --tag, which completes to the tags of live servers.
func addTagFlag(command *cobra.Command, tag *string) {
	command.Flags().StringVar(tag, "tag", "", "use the server with this tag, start of a tag, or folder name")
	_ = command.RegisterFlagCompletionFunc("tag", completeTag)
}

func completeTag(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	live, _ := liveServers(command.Context()) // a completion has nowhere to show an error
	var tags []string
	for _, server := range live {
		tags = append(tags, terminal.Line(server.Tag)+"\t"+terminal.Line(server.CWD))
	}
	return tags, cobra.ShellCompDirectiveNoFileComp
}
