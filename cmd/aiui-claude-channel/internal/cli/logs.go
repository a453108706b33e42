package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

type logQuery struct {
	logs.Subject
	where          sessionFlags
	follow, asJSON bool
}

func logsCommand() *cobra.Command {
	var query logQuery
	command := &cobra.Command{
		Use:   "logs [FILE]",
		Short: "Show one server's log, live or ended",
		Long: "Show one server's log, live or ended. Unless --tag or --prompt chooses, it is a\n" +
			"server of this folder or the nearest above it in the same git worktree: a live\n" +
			"one before an ended one, and the newest first. With a FILE, or - for stdin,\n" +
			"it reads that log, such as an embedded server's.",
		Example: `  aiui-claude-channel logs --follow
  aiui-claude-channel logs --prompt k3v7q2m5x6n4b2wd   # that prompt's whole story
  docker logs shop 2>&1 | aiui-claude-channel logs - --thread order-42`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return query.run(command.Context(), args) },
	}
	query.where.addTo(command, false)
	query.where.dirMayBeGone = true
	command.Flags().StringVar(&query.Prompt, "prompt", "", "show only the story of the prompt with this `id`")
	command.Flags().StringVar(&query.Thread, "thread", "", "show only the story of threads with this `id`")
	command.Flags().StringVar(&query.Key, "idempotency-key", "", "show only the story of the prompt that was sent with this `key`")
	command.Flags().BoolVarP(&query.follow, "follow", "f", false, "keep printing new lines")
	command.Flags().BoolVar(&query.asJSON, "json", false, "print JSON lines on a terminal too")
	return command
}

func (q *logQuery) run(ctx context.Context, args []string) error {
	at, err := q.where.destination()
	switch {
	case err != nil:
		return err
	case len(args) > 0 && (at.URL != nil || at.Tag != "" || at.OnlyCovering):
		return usageError{errors.New("a FILE is the log, so it cannot go with --tag, --dir or --url")}
	case len(args) > 0 && args[0] == "-":
		return logs.Read(os.Stdin, q.Subject, q.follow, q.print)
	case len(args) > 0 && q.follow:
		return usageError{errors.New("to follow a file, pipe it in: tail -F FILE | aiui-claude-channel logs --follow -")}
	case len(args) > 0 || at.URL != nil:
		stream, err := q.open(ctx, at, args)
		if err != nil {
			return err
		}
		defer stream.Close()
		return logs.Read(stream, q.Subject, q.follow, q.print)
	}
	run, filter, owner, err := at.Log(ctx, q.Subject, q.follow)
	if err != nil {
		return err
	}
	say("log of %s", owner)
	emit := func(line []byte) error {
		if !filter.Keeps(line) {
			return nil
		}
		return q.print(line)
	}
	if q.follow {
		return run.Reader().Follow(ctx, emit)
	}
	return run.Reader().Drain(emit)
}

// open returns a file, or else the log of the server at a URL: a prompt's or a thread's story, or its latest lines.
func (q *logQuery) open(ctx context.Context, at *destination.Destination, args []string) (io.ReadCloser, error) {
	if len(args) > 0 {
		return os.Open(args[0])
	}
	session, err := at.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if !q.follow && q.Prompt+q.Thread != "" {
		return session.Client.Get(ctx, "/console/log/search?"+url.Values{"prompt": {q.Prompt}, "thread": {q.Thread}}.Encode())
	}
	return session.Client.Get(ctx, fmt.Sprint("/console/log?follow=", q.follow))
}

func (q *logQuery) print(line []byte) (err error) {
	if !q.asJSON && terminal.Is(os.Stdout) {
		_, err = fmt.Println(logs.Pretty(line, terminal.Painter(os.Stdout)))
	} else {
		_, err = fmt.Println(terminal.Line(string(line)))
	}
	return err
}
