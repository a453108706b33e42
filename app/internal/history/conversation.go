package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"path/filepath"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	defaultPageLength = 50
	maxPageLength     = 500
	// maxPageBytes cuts a page of long prompts short. The next page goes on from there.
	maxPageBytes = 8 << 20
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
func (c *Conversation) List(sender domain.Sender, limit int, beforeID string) ([]domain.HistoryEntry, error) {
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
	entries, size := c.recorder.list(query), 0
	for i, entry := range entries {
		entries[i].Standing = c.dispatcher.Standing(entry.ID)
		size += sizeOf(entry)
		if size > maxPageBytes {
			return entries[:i+1], nil
		}
	}
	return entries, nil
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
