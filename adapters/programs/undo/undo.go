// Package undo is the command that takes a prompt's changes back.
package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// timeout allows for many files, each of which is written through to the disk.
const timeout = 2 * time.Minute

// notCovered is what an undo of a command's changes leaves.
const notCovered = "Ignored files, submodules and commits are not covered."

// Request is one undo, or one redo.
type Request struct {
	// ID names the prompt. If it is empty, an undo takes the latest whose changes still stand, and a redo the one that was undone last.
	ID           string
	Redo, Partly bool
	// Confirm, if set, asks the user a question.
	Confirm func(question string) (bool, error)
}

var errDeclined = errors.New("nothing was changed")

// Run returns a report of what it did.
func (r Request) Run(ctx context.Context, project *destination.Conversation) (report string, err error) {
	entry, err := r.choose(ctx, project)
	if err != nil {
		return "", err
	}
	server, err := project.ServerFor(ctx, entry)
	if err != nil {
		return "", err
	}
	done := "undone"
	var result domain.UndoResult
	if r.Redo {
		done = "redone"
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		result, err = server.Redo(ctx, entry.ID)
	} else {
		result, err = r.undo(ctx, server, entry)
	}
	if err != nil {
		return "", fmt.Errorf("%s was not %s: %w", listing.Mention(entry), done, err)
	}
	report = done + ": " + listing.Mention(entry) + indented(result.Files)
	if len(result.Left) > 0 {
		report += "\nThese are left as they are, since there is no copy of them:" + indented(result.Left)
	}
	if !r.Redo && entry.Work != nil && entry.Work.RanCommands {
		report += "\n" + notCovered
	}
	return report, nil
}

func (r Request) choose(ctx context.Context, project *destination.Conversation) (domain.HistoryEntry, error) {
	const keptPrompts = 20 // a server has no copies for more
	limit, wanted := 1, func(e domain.HistoryEntry) bool { return e.Work != nil && len(e.Work.Files) > 0 && !e.Work.Undone }
	missing := "prompt whose changes still stand"
	switch {
	case r.ID != "":
		wanted, missing = func(e domain.HistoryEntry) bool { return e.ID == r.ID }, fmt.Sprintf("prompt %.64q", r.ID)
	case r.Redo:
		limit, wanted, missing = keptPrompts, func(e domain.HistoryEntry) bool { return e.Work != nil && e.Work.Undone }, "prompt that is undone"
	}
	isAnothers := project.IsAnotherSessions(ctx)
	entries, err := project.Search(ctx, limit, func(e domain.HistoryEntry) bool { return wanted(e) && (r.ID != "" || !isAnothers(e)) })
	if len(entries) == 0 {
		return domain.HistoryEntry{}, cmp.Or(err, fmt.Errorf("the history of %s has no %s", project.Name, missing))
	}
	return slices.MaxFunc(entries, func(a, b domain.HistoryEntry) int { return a.Work.UndoneAt.Compare(b.Work.UndoneAt) }), nil
}

func (r Request) undo(ctx context.Context, server *client.Client, entry domain.HistoryEntry) (result domain.UndoResult, err error) {
	if files := commandsFiles(entry.Work); len(files) > 0 && r.Confirm != nil {
		question := "These changed while a command ran for " + listing.Mention(entry) + ", so a change of your own may be among them:" +
			indented(files) + "\n" + notCovered + " Undo them too?"
		if yes, err := r.Confirm(question); !yes {
			return result, cmp.Or(err, errDeclined)
		}
	}
	try := func(partly bool) (domain.UndoResult, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return server.Undo(ctx, entry.ID, partly)
	}
	result, err = try(r.Partly)
	if refusal, refused := errors.AsType[*client.Refusal](err); !refused || !refusal.Partly {
		return result, err
	}
	if r.Confirm == nil {
		return result, fmt.Errorf("%w; --partly undoes that part", err)
	}
	if yes, err := r.Confirm("Note that " + terminal.Line(err.Error()) + ". Undo that part?"); !yes {
		return result, cmp.Or(err, errDeclined)
	}
	return try(true)
}

func commandsFiles(work *domain.Work) (paths []string) {
	if work == nil || work.Undone {
		return nil
	}
	for _, file := range work.Files {
		if file.ByCommand && !file.NotKept {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func indented(paths []string) (lines string) {
	for _, path := range paths {
		lines += "\n  " + terminal.Line(path)
	}
	return lines
}
