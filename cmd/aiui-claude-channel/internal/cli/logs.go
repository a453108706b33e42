package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

type logQuery struct {
	logs.Subject
	tag            string
	follow, asJSON bool
}

func logsCommand() *cobra.Command {
	var query logQuery
	command := &cobra.Command{
		Use:   "logs",
		Short: "Show one server's log, live or ended",
		Long: "Show one server's log, live or ended. Unless --tag or --prompt chooses, it is a\n" +
			"server of this folder or the nearest above it in the same git worktree: a live\n" +
			"one before an ended one, and the newest first.",
		Example: `  aiui-claude-channel logs --follow
  aiui-claude-channel logs --prompt k3v7q2m5x6n4b2wd   # that prompt's whole story`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return query.run(command.Context()) },
	}
	addTagFlag(command, &query.tag)
	command.Flags().StringVar(&query.Prompt, "prompt", "", "show only the story of the prompt with this `id`")
	command.Flags().StringVar(&query.Thread, "thread", "", "show only the story of threads with this `id`")
	command.Flags().StringVar(&query.Key, "idempotency-key", "", "show only the story of the prompt that was sent with this `key`")
	command.Flags().BoolVarP(&query.follow, "follow", "f", false, "keep printing new lines")
	command.Flags().BoolVar(&query.asJSON, "json", false, "print JSON lines on a terminal too")
	return command
}

func (q logQuery) run(ctx context.Context) error {
	run, filter, err := q.find(ctx)
	if err != nil {
		return err
	}
	say("log of %s", destination.DescribeOwner(ownerOf(run)))
	pretty := !q.asJSON && terminal.Is(os.Stdout)
	paint := terminal.Painter(os.Stdout)
	emit := func(line []byte) (err error) {
		switch {
		case !filter.Keeps(line):
		case pretty:
			_, err = fmt.Println(logs.Pretty(line, paint))
		default:
			_, err = fmt.Println(terminal.Line(string(line)))
		}
		return err
	}
	if q.follow {
		return run.Reader().Follow(ctx, emit)
	}
	return run.Reader().Drain(emit)
}

// find returns the likeliest log that has what the query asks for.
func (q logQuery) find(ctx context.Context) (*logs.Run, *logs.Filter, error) {
	cache, err := registry.CacheDir()
	if err != nil {
		return nil, nil, err
	}
	live, _ := destination.LiveServers(ctx) // logs can be read without the registry
	if len(live) > 0 {
		logs.AwaitQueued()
	}
	dir, _ := workingDir() // without one, no log is this folder's
	runs := likeliestFirst(logs.Runs(logDir(cache)), live, dir)
	// A thread or a key that is followed may be still to come, so it cannot be searched for.
	searching := q.Prompt != "" || q.Subject != logs.Subject{} && !q.follow
	switch {
	case q.tag != "":
		runs, err = taggedRuns(runs, live, q.tag, searching)
	case !searching:
		runs, err = projectRuns(runs, live, dir)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, run := range runs {
		filter, err := logs.NewFilter(run, q.Subject)
		if err != nil || filter.Found() || !searching {
			return run, filter, err
		}
	}
	return nil, nil, errors.New("no log mentions that prompt, thread or key; `aiui-claude-channel logs` also shows refusals, which have no prompt id")
}
