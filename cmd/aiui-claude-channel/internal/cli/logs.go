package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

type logQuery struct {
	tag, prompt, thread string
	follow, asJSON      bool
}

func logsCommand() *cobra.Command {
	var query logQuery
	command := &cobra.Command{
		Use:   "logs",
		Short: "Show one server's log, live or ended",
		Long: "Show one server's log, live or ended. Unless --tag or --prompt chooses, it is the server of the nearest\n" +
			"folder: a live one before an ended one, and the newest first.",
		Example: `  aiui-claude-channel logs --follow
  aiui-claude-channel logs --prompt k3v7q2m5x6n4b2wd   # that prompt's whole story`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return query.run(command.Context()) },
	}
	addTagFlag(command, &query.tag)
	command.Flags().StringVar(&query.prompt, "prompt", "", "show only the story of the prompt with this `id`")
	command.Flags().StringVar(&query.thread, "thread", "", "show only the story of threads with this `id`")
	command.Flags().BoolVarP(&query.follow, "follow", "f", false, "keep printing new lines")
	command.Flags().BoolVar(&query.asJSON, "json", false, "print JSON lines on a terminal too")
	return command
}

func (q logQuery) run(ctx context.Context) error {
	run, filter, err := q.find(ctx)
	if err != nil {
		return err
	}
	say("log of %s", terminal.Line(fmt.Sprintf("%s (pid %d, tag %s)", run.CWD, run.PID, run.Tag)))
	pretty, paint := !q.asJSON && terminal.Is(os.Stdout), terminal.Painter(os.Stdout)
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
	runs, err := likelyRuns(ctx)
	if err != nil {
		return nil, nil, err
	}
	if q.tag != "" {
		if runs = slices.DeleteFunc(runs, func(run *logs.Run) bool { return run.Tag != q.tag }); len(runs) == 0 {
			return nil, nil, fmt.Errorf("no log has the tag %q", q.tag)
		}
	}
	if len(runs) == 0 {
		return nil, nil, errors.New("there are no logs yet: no server has run")
	}
	for _, run := range runs {
		filter, err := logs.NewFilter(run, q.prompt, q.thread)
		// A thread that is followed may be still to come.
		if err != nil || filter.Found() || q.follow && q.prompt == "" {
			return run, filter, err
		}
	}
	return nil, nil, errors.New("no log mentions that prompt or thread; `aiui-claude-channel logs` also shows refusals, which have no prompt id")
}

// likelyRuns orders the logs: the nearest folder's first, then live before ended, then newest first.
func likelyRuns(ctx context.Context) ([]*logs.Run, error) {
	cache, err := registry.CacheDir()
	if err != nil {
		return nil, err
	}
	live, _ := liveServers(ctx) // logs can be read without the registry
	if len(live) > 0 {
		logs.AwaitQueued()
	}
	dir, _ := workingDir()
	runs := logs.Runs(logDir(cache))
	nearest := discover.Nearest(runs, dir, func(run *logs.Run) string { return run.CWD })
	rank := func(run *logs.Run) (rank int) {
		if !slices.Contains(nearest, run) {
			rank += 2
		}
		if !slices.ContainsFunc(live, func(server domain.ServerInfo) bool { return isLogOf(run, server) }) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(runs, func(a, b *logs.Run) int { return rank(a) - rank(b) })
	return runs, nil
}

func isLogOf(run *logs.Run, server domain.ServerInfo) bool {
	return run.PID == server.PID && run.Tag == server.Tag
}
