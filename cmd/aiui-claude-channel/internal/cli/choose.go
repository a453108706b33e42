package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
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

// sessionFlags say which session a command means. Every command that reaches one, or its history, has them.
type sessionFlags struct {
	url, tag, dir onceFlag
	// readsVariable has AIUI_URL stand in when no flag is given.
	readsVariable bool
	// dirMayBeGone is for the history and the logs, which outlive their folder.
	dirMayBeGone bool
}

// onceFlag is a flag that may not be given twice, since the first value would be dropped unseen.
type onceFlag string

func (f *onceFlag) String() string { return string(*f) }
func (*onceFlag) Type() string     { return "string" }

func (f *onceFlag) Set(value string) error {
	if *f != "" {
		return fmt.Errorf("it was given already, as %q, and a command reaches one session", *f)
	}
	*f = onceFlag(value)
	return nil
}

func (f *sessionFlags) addTo(command *cobra.Command, readsVariable bool) {
	f.readsVariable = readsVariable
	urlUsage := "use the server at this `address`, and no registry"
	if readsVariable {
		urlUsage += " (default $AIUI_URL)"
	}
	command.Flags().Var(&f.url, "url", urlUsage)
	command.Flags().Var(&f.dir, "dir", "use only a session of this `folder`, or of a parent in its git worktree")
	command.Flags().Var(&f.tag, "tag", "use the session with this tag, `name`, folder, branch or start of a tag")
	_ = command.MarkFlagDirname("dir")
	_ = command.RegisterFlagCompletionFunc("tag", completeTag)
}

func (f *sessionFlags) destination() (to *destination.Destination, err error) {
	to = &destination.Destination{Tag: string(f.tag), OnlyCovering: f.dir != ""}
	usesRegistry := f.tag != "" || f.dir != ""
	to.Dir, _ = workingDir() // without one, no server is this folder's
	switch {
	case f.url != "" && usesRegistry:
		err = errors.New("--url names the server, so it cannot go with --tag or --dir")
	case f.url != "":
		to.URL, err = destination.ParseURL("--url", string(f.url))
	case f.readsVariable && os.Getenv("AIUI_URL") != "" && !usesRegistry:
		to.URL, err = destination.ParseURL("AIUI_URL", os.Getenv("AIUI_URL"))
	case f.dir != "":
		to.Dir, err = f.folder()
	}
	if err != nil {
		return nil, usageError{err}
	}
	return to, nil
}

func (f *sessionFlags) folder() (string, error) {
	info, err := os.Stat(string(f.dir))
	switch {
	case err != nil && !f.dirMayBeGone:
		return "", fmt.Errorf("--dir: %w", err)
	case err == nil && !info.IsDir():
		return "", fmt.Errorf("--dir: %s is not a folder", f.dir)
	}
	path, err := filepath.Abs(string(f.dir))
	return realpath.Resolve(path), err
}

// conversation opens the history of the session that the flags name.
func (f *sessionFlags) conversation(command *cobra.Command) (*destination.Conversation, error) {
	at, err := f.destination()
	if err != nil {
		return nil, err
	}
	return destination.OpenConversation(command.Context(), at)
}

func completeTag(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	live, _ := destination.LiveServers(command.Context()) // a completion has nowhere to show an error
	var tags []string
	for _, server := range live {
		tags = append(tags, terminal.Line(server.Tag)+"\t"+terminal.Line(server.CWD))
	}
	return tags, cobra.ShellCompDirectiveNoFileComp
}
