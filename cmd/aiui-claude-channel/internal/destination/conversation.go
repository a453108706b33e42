package destination

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// pageLength is the most that a server lists at once.
const pageLength = 500

// Conversation is the history of one project, the private part included. It is read
// from the files, and through the live servers, which also know what is not stored.
type Conversation struct {
	// Name is the project's folder, or a server's address.
	Name  string
	store *history.Store // nil for a server that is known by its address
	// servers run in the project's folder, and others anywhere else.
	servers, others []*client.Client
}

// OpenConversation returns the conversation at a destination's URL, or else that of the nearest
// folder that covers its Dir and has a history or a live server.
func OpenConversation(ctx context.Context, at *Destination) (*Conversation, error) {
	if at.URL != nil {
		session, err := at.Connect(ctx)
		if err != nil {
			return nil, err
		}
		return &Conversation{Name: session.Name, servers: []*client.Client{session.Client}}, nil
	}
	cache, err := registry.CacheDir()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(at.Dir)
	if err != nil {
		return nil, err
	}
	live, _ := LiveServers(ctx) // the files can be read without the registry
	c := &Conversation{Name: nearestProject(cache, dir, live)}
	c.store = history.Open(cache, c.Name)
	for _, server := range live {
		if server.CWD == c.Name {
			c.servers = append(c.servers, Client(server))
		} else {
			c.others = append(c.others, Client(server))
		}
	}
	return c, nil
}

func nearestProject(cache, dir string, live []domain.ServerInfo) string {
	for folder := dir; Covers(folder, dir); folder = filepath.Dir(folder) {
		_, err := os.Stat(history.Open(cache, folder).Dir())
		if err == nil || slices.ContainsFunc(live, func(server domain.ServerInfo) bool { return server.CWD == folder }) {
			return folder
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return dir
}

// List returns the newest prompts, newest first.
func (c *Conversation) List(ctx context.Context, limit int) (entries []domain.HistoryEntry, err error) {
	for _, server := range c.servers {
		entries, err = listAt(ctx, server, limit)
		if err == nil {
			return entries, nil
		}
	}
	if c.store == nil {
		return nil, err
	}
	return c.store.List(domain.HistoryQuery{Limit: limit})
}

func listAt(ctx context.Context, server *client.Client, limit int) (entries []domain.HistoryEntry, err error) {
	for before := ""; len(entries) < limit; before = entries[len(entries)-1].ID {
		asking, cancel := context.WithTimeout(ctx, TextTimeout)
		page, err := server.History(asking, min(limit-len(entries), pageLength), before)
		cancel()
		if err != nil || len(page) == 0 {
			return entries, err
		}
		entries = append(entries, page...)
	}
	return entries, nil
}

// Receipt returns what is known of a prompt. An id is unique, so any live server may have it.
func (c *Conversation) Receipt(ctx context.Context, id string) (domain.Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	var failure error
	for _, server := range slices.Concat(c.servers, c.others) {
		receipt, err := server.Receipt(ctx, id)
		if err == nil {
			return receipt, nil
		}
		failure = err
	}
	if c.store == nil {
		return domain.Receipt{}, failure
	}
	entry, err := c.store.Find(id)
	if errors.Is(err, domain.ErrUnknownPrompt) {
		err = fmt.Errorf("the history of %s has no prompt %.64q; for another project's, use --dir", c.Name, id)
	}
	return domain.Receipt{ID: id, Status: entry.Status, Replies: entry.Replies, Unanswered: entry.Unanswered}, err
}

// Servers returns the live servers that a wait for a prompt should try in turn. All but the prompt's own refuse at once.
func (c *Conversation) Servers() []*client.Client { return slices.Concat(c.servers, c.others) }

// Clear deletes the project's history, and has its live servers forget it.
func (c *Conversation) Clear(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	for _, server := range c.servers {
		if failure := server.ClearHistory(ctx); failure != nil {
			err = errors.Join(err, fmt.Errorf("a live server may still list its own prompts: %w", failure))
		}
	}
	if c.store != nil {
		err = errors.Join(err, c.store.Clear())
	}
	return err
}
