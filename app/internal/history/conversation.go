package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	defaultPageLength = 50
	maxPageLength     = 500
	// maxPageBytes cuts a page of long prompts short. The next page goes on from there.
	maxPageBytes = 8 << 20
	// searchedAtOnce is how many prompts a search holds in memory.
	searchedAtOnce = 10_000
)

// Conversation is the history as senders use it. It is safe for concurrent use.
type Conversation struct {
	recorder   *Recorder
	dispatcher *prompts.Dispatcher
	feed       *feed
	files      ports.AttachmentStore
	onClear    func()
}

// List returns a page of the prompts that a sender may see, newest first. A limit of zero is the usual one.
// With a pattern, it has only the prompts that mention that.
func (c *Conversation) List(ctx context.Context, sender domain.Sender, limit int, beforeID string, pattern *regexp.Regexp) ([]domain.HistoryEntry, error) {
	query := domain.HistoryQuery{Limit: min(cmp.Or(limit, defaultPageLength), maxPageLength), EnoughBytes: maxPageBytes}
	if sender.IsPage() {
		query.Origin = sender.Origin
	}
	if beforeID != "" {
		before, err := c.recorder.Find(beforeID)
		if err != nil {
			return nil, err
		}
		query.Before = &before
	}
	var entries []domain.HistoryEntry
	if pattern == nil {
		entries = c.recorder.list(query)
	} else if entries = c.search(ctx, query, pattern); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	size := 0
	for i, entry := range entries {
		entries[i].Standing = c.dispatcher.Standing(entry.ID)
		size += sizeOf(entry)
		if size > maxPageBytes {
			return entries[:i+1], nil
		}
	}
	return entries, nil
}

// search goes back through the history until it has a page of matches.
func (c *Conversation) search(ctx context.Context, query domain.HistoryQuery, pattern *regexp.Regexp) (found []domain.HistoryEntry) {
	wanted := query.Limit
	query.Limit, query.EnoughBytes = searchedAtOnce, 0
	for len(found) < wanted && ctx.Err() == nil {
		entries := c.recorder.list(query)
		if len(entries) == 0 {
			break
		}
		query.Before = new(entries[len(entries)-1])
		found = append(found, slices.DeleteFunc(entries, func(e domain.HistoryEntry) bool { return !e.Mentions(pattern) })...)
	}
	return found[:min(len(found), wanted)]
}

// Running returns the prompts that Claude works on just now, and that a sender may see.
func (c *Conversation) Running(sender domain.Sender) (entries []domain.HistoryEntry) {
	for _, id := range slices.Backward(c.dispatcher.Working()) {
		if entry := c.recorder.findRecent(id); entry != nil && sender.MayManage(entry.From()) {
			entry.Standing = c.dispatcher.Standing(id)
			entries = append(entries, *entry)
		}
	}
	return entries
}

// Diff returns what Claude changed for a prompt, as [domain.Work.Diff] does.
func (c *Conversation) Diff(by domain.Sender, id, onlyFile string) (string, error) {
	if err := c.dispatcher.CheckOwner(by, id); err != nil {
		return "", err
	}
	receipt, err := c.dispatcher.Lookup(id)
	return receipt.Work.Diff(c.recorder.findDiffs(id), onlyFile), err
}

// Clear deletes the history and its prompts' files, and has the feed's readers list it anew.
func (c *Conversation) Clear() error {
	defer c.feed.closeAll("the history was deleted")
	paths, err := c.recorder.clear(c.dispatcher)
	c.onClear()
	return errors.Join(err, c.files.Remove(paths))
}

// OpenFile returns one of a prompt's files. With original, it is the image as it was sent, and not a scaled copy.
func (c *Conversation) OpenFile(id string, index int, original bool) (domain.StoredFile, io.ReadSeekCloser, error) {
	entry, err := c.recorder.Find(id)
	if err != nil {
		return domain.StoredFile{}, nil, err
	}
	if index < 0 || index >= len(entry.Files) {
		return domain.StoredFile{}, nil, fmt.Errorf("the prompt has %d files, numbered from 0", len(entry.Files))
	}
	stored := entry.Files[index]
	if original && stored.Original != "" {
		stored.Path, stored.Type = stored.Original, mime.TypeByExtension(filepath.Ext(stored.Original))
	}
	file, err := c.files.Read(stored.Path)
	if err != nil {
		return stored, nil, fmt.Errorf("%q is no longer stored", stored.Name)
	}
	return stored, file, nil
}
