package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/quick"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

type historyFlags struct {
	where                     sessionFlags
	limit                     int
	timeout                   time.Duration
	wait, clear, asJSON, diff bool
	grep                      patternFlag
}

func historyCommand() *cobra.Command {
	var h historyFlags
	command := &cobra.Command{
		Use:   "history [ID]",
		Short: "Show this project's prompts, or one prompt's answer",
		Long:  "Show this project's prompts, or with an ID that prompt's answer. No server needs to be running.",
		Example: `  aiui-claude-channel history
  aiui-claude-channel history k3v7q2m5x6n4b2wd --wait
  aiui-claude-channel history --grep '(?i)cart'
  aiui-claude-channel history --clear`,
		Args: cobra.MaximumNArgs(1),
		RunE: h.run,
	}
	flags := command.Flags()
	flags.IntVarP(&h.limit, "limit", "n", 50, "list this many of the newest prompts")
	flags.Var(&h.grep, "grep", "list only the prompts whose text, files or replies match this `regexp`")
	flags.BoolVar(&h.wait, "wait", false, "with an ID, wait for the answer")
	flags.DurationVar(&h.timeout, "timeout", 10*time.Minute, "how long --wait waits")
	flags.BoolVar(&h.diff, "diff", false, "with an ID, print what Claude changed for that prompt, in place of the answer")
	flags.BoolVar(&h.clear, "clear", false, "delete this project's whole history, and its prompts' files")
	flags.BoolVar(&h.asJSON, "json", false, "print an array of entries, newest first; with an ID, its receipt")
	h.where.addTo(command, true)
	return command
}

func (h *historyFlags) run(command *cobra.Command, args []string) error {
	switch {
	case h.clear && (len(args) > 0 || h.wait || h.asJSON):
		return usageError{errors.New("--clear deletes the project's whole history, and goes with no ID, --wait or --json")}
	case h.diff && (len(args) == 0 || h.asJSON):
		return usageError{errors.New("--diff needs the ID of a prompt, and does not go with --json")}
	case h.grep.pattern != nil && (h.clear || len(args) > 0):
		return usageError{errors.New("--grep picks what is listed, and goes with no ID or --clear")}
	case h.wait && len(args) == 0:
		return usageError{errors.New("--wait needs the ID of a prompt")}
	case h.limit < 1 || h.timeout <= 0:
		return usageError{errors.New("--limit and --timeout must be above zero")}
	}
	h.where.dirMayBeGone = true
	ctx := command.Context()
	project, err := h.where.conversation(command)
	switch {
	case err != nil:
		return err
	case h.clear:
		return clearHistory(ctx, project)
	case len(args) == 0:
		return h.list(ctx, project)
	}
	return h.show(ctx, project, strings.TrimSpace(args[0]))
}

func clearHistory(ctx context.Context, project *destination.Conversation) error {
	if err := project.Clear(ctx); err != nil {
		return err
	}
	say("The history of %s is deleted, with its prompts' files.", project.Name)
	return nil
}

func (h *historyFlags) list(ctx context.Context, project *destination.Conversation) error {
	var wanted func(domain.HistoryEntry) bool
	if h.grep.pattern != nil {
		wanted = func(entry domain.HistoryEntry) bool { return entry.Mentions(h.grep.pattern) }
	}
	entries, err := project.Search(ctx, h.limit, wanted)
	switch {
	case err != nil:
		return err
	case h.asJSON:
		return printJSON(entries)
	case len(entries) == 0 && wanted != nil:
		say("No prompt in the history of %s matches.", project.Name)
		return nil
	case len(entries) == 0:
		say("%s has no prompts in its history.", project.Name)
		return nil
	}
	return printLine(listing.History(entries))
}

func (h *historyFlags) show(ctx context.Context, project *destination.Conversation, id string) error {
	receipt, err := project.Receipt(ctx, id)
	if err != nil {
		return err
	}
	answer, failure := answerOf(receipt)
	if failure != nil && h.wait && receipt.Unanswered == "" {
		answer, failure = h.await(ctx, project, id, failure)
		if latest, err := project.Receipt(ctx, id); err == nil {
			receipt = latest
		}
	} else if h.wait {
		(&quick.Request{Process: process}).ShowWork(receipt.Work)
	}
	switch {
	case h.diff && h.wait:
		return errors.Join(failure, printDiff(ctx, project, id))
	case h.diff:
		return printDiff(ctx, project, id)
	case h.asJSON && h.wait:
		return errors.Join(failure, printJSON(receipt))
	case h.asJSON:
		return printJSON(receipt)
	case failure != nil:
		return failure
	}
	return printLine(answer)
}

func printDiff(ctx context.Context, project *destination.Conversation, id string) error {
	diff, err := project.Diff(ctx, id)
	switch {
	case err != nil:
		return err
	case diff == "":
		say("No change of a file is known for this prompt.")
		return nil
	}
	return printLine(strings.TrimSuffix(diff, "\n"))
}

// await asks each live server in turn, and fails with why the prompt's own gave no answer, or else with otherwise.
func (h *historyFlags) await(ctx context.Context, project *destination.Conversation, id string, otherwise error) (string, error) {
	for _, server := range project.Servers() {
		result := quick.Result{ID: id}
		err := (&quick.Request{Wait: h.timeout, Process: process}).Await(ctx, server, &result)
		_, refused := errors.AsType[*client.Refusal](err)
		// Only the prompt's own server reports a status.
		if !refused || result.Status != "" {
			return result.Reply, err
		}
	}
	return "", otherwise
}

// answerOf returns every final reply, since a second may correct the first, or says why there is none.
func answerOf(receipt domain.Receipt) (string, error) {
	var finals []string
	note := ""
	for _, reply := range receipt.Replies {
		if reply.Final {
			finals = append(finals, reply.Text)
		} else {
			note = "\nIts last note: " + reply.Text
		}
	}
	switch {
	case len(finals) > 0:
		return strings.Join(finals, "\n\n"), nil
	case receipt.Unanswered != "":
		return "", fmt.Errorf("no answer: %s%s", receipt.Unanswered, note)
	}
	return "", fmt.Errorf("no answer so far: the prompt is %s%s", receipt.Status, note)
}
