package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// workingDir resolves links, so that a project has one port however a shell reached it.
func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("finding the working directory: %w", err)
	}
	return filepath.EvalSymlinks(dir)
}

// addTagFlag adds --tag, which completes to the tags of live servers.
func addTagFlag(command *cobra.Command, tag *string) {
	command.Flags().StringVar(tag, "tag", "", "use the server with this tag, start of a tag, or folder name")
	_ = command.RegisterFlagCompletionFunc("tag", completeTag)
}

func completeTag(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	live, _ := destination.LiveServers(command.Context()) // a completion has nowhere to show an error
	var tags []string
	for _, server := range live {
		tags = append(tags, terminal.Line(server.Tag)+"\t"+terminal.Line(server.CWD))
	}
	return tags, cobra.ShellCompDirectiveNoFileComp
}
