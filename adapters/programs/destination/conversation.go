package destination

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/attachments"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/realpath"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// pageLength is the most that a server lists at once.
	pageLength = 500
	// keptInMemory is the most prompts that a server can have and the files lack.
	keptInMemory = 1000
	// searchedAtOnce is how many prompts a search holds in memory.
	searchedAtOnce = 10000
)

// Conversation is the history of one project, the private part included. It is read
// from the files, and through the live servers, which also know what is not stored.
type Conversation struct {
	// Name is the project's folder, or a server's address.
	Name  string
	store ports.History // nil for a server that is known by its address
	// servers run in the project's folder, and others anywhere else.
	servers, others []*client.Client
	// named is the one of those servers that a tag names, if one does.
	named *client.Client
}

// OpenConversation returns the conversation at a destination's URL, or that of the session with its Tag, or else that of the nearest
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
	live, _ := LiveServers(ctx) // the files can be read without the registry
	c := &Conversation{Name: realpath.Resolve(at.Dir)}
	var named domain.ServerInfo
	if _, err := os.Stat(at.Dir); at.Tag != "" {
		if named, err = at.namedServer(ctx, cache, live); err != nil {
			return nil, err
		}
		c.Name = named.CWD
	} else if err == nil {
		c.Name = nearestProject(cache, c.Name, live)
	} else if !history.Open(cache, c.Name).Exists() {
		// Nothing tells any more whether a deleted folder was a worktree, so its parent's history is never taken for its own.
		return nil, fmt.Errorf("%w, and no history is kept for it", err)
	}
	c.store = history.Open(cache, c.Name).Private()
	for _, server := range live {
		if server.CWD == c.Name {
			c.servers = append(c.servers, Client(server))
			if server == named {
				c.named = c.servers[len(c.servers)-1]
			}
		} else {
			c.others = append(c.others, Client(server))
		}
	}
	return c, nil
}

// namedServer returns the server that the destination's tag names. Those that have ended are known by their logs.
func (d *Destination) namedServer(ctx context.Context, cache string, live []domain.ServerInfo) (domain.ServerInfo, error) {
	ended := endedServers(logs.Runs(logs.Dir(cache)), live)
	if d.OnlyCovering {
		live, ended = covering(live, d.Dir), covering(ended, d.Dir)
	}
	tagged, err := taggedLiveOrEnded(ctx, live, ended, d.Tag)
	if len(tagged) == 0 {
		return domain.ServerInfo{}, cmp.Or(err, fmt.Errorf("no session, live or ended, has the tag %q; `aiui-claude-channel list` shows the live ones", d.Tag))
	}
	return tagged[0], nil
}

// IsAnotherSessions returns a test of whether a prompt went to another live session of the folder than the one that was named.
func (c *Conversation) IsAnotherSessions(ctx context.Context) func(domain.HistoryEntry) bool {
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	others := map[string]bool{}
	for _, server := range c.servers {
		if c.named == nil || server == c.named {
			continue
		}
		if health, err := server.Health(ctx); err == nil {
			others[health.Instance] = true
		}
	}
	return func(entry domain.HistoryEntry) bool { return others[entry.Instance] }
}

func nearestProject(cache, dir string, live []domain.ServerInfo) string {
	for folder := dir; Covers(folder, dir); folder = filepath.Dir(folder) {
		if history.Open(cache, folder).Exists() || slices.ContainsFunc(live, func(server domain.ServerInfo) bool { return server.CWD == folder }) {
			return folder
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return dir
}

// List returns the newest prompts, newest first.
func (c *Conversation) List(ctx context.Context, limit int) ([]domain.HistoryEntry, error) {
	return c.Search(ctx, limit, nil)
}

// Search is like List, but leaves out the prompts that are not wanted. Nil wants all.
func (c *Conversation) Search(ctx context.Context, limit int, wanted func(domain.HistoryEntry) bool) ([]domain.HistoryEntry, error) {
	if c.store == nil {
		return gather(pagesAt(ctx, c.servers[0]), limit, wanted)
	}
	var entries []domain.HistoryEntry
	// The servers come first, since listing has them write what they still hold.
	recent := min(limit, 2*keptInMemory) // only a server knows the standing of its queue, and of the prompts before that
	if wanted != nil {
		recent = keptInMemory
	}
	for _, server := range c.servers {
		live, _ := gather(pagesAt(ctx, server), recent, nil) // the files have all but the last moment
		entries = append(entries, keep(live, wanted)...)
	}
	stored, err := gather(c.storedPage, limit, wanted)
	if err != nil && len(entries) == 0 {
		return nil, err
	}
	// An open server does not know what a private one was later told of the same prompt.
	fullest := map[string]domain.HistoryEntry{}
	for _, entry := range append(entries, stored...) {
		if other, found := fullest[entry.ID]; !found || len(entry.Replies) > len(other.Replies) {
			fullest[entry.ID] = entry
		}
	}
	return domain.HistoryQuery{Limit: limit}.Select(slices.Collect(maps.Values(fullest))), nil
}

// pages lists up to limit prompts from before one, or from the newest. Only an empty page is the last.
type pages func(limit int, before *domain.HistoryEntry) ([]domain.HistoryEntry, error)

func gather(next pages, limit int, wanted func(domain.HistoryEntry) bool) (entries []domain.HistoryEntry, err error) {
	var before *domain.HistoryEntry
	for len(entries) < limit {
		length := limit - len(entries)
		if wanted != nil {
			length = searchedAtOnce
		}
		page, err := next(length, before)
		if err != nil || len(page) == 0 {
			return entries, err
		}
		before = new(page[len(page)-1])
		entries = append(entries, keep(page, wanted)...)
	}
	return entries[:limit], nil
}

func keep(entries []domain.HistoryEntry, wanted func(domain.HistoryEntry) bool) []domain.HistoryEntry {
	return slices.DeleteFunc(entries, func(entry domain.HistoryEntry) bool { return wanted != nil && !wanted(entry) })
}

func (c *Conversation) storedPage(limit int, before *domain.HistoryEntry) ([]domain.HistoryEntry, error) {
	return c.store.List(domain.HistoryQuery{Limit: limit, Before: before})
}

func pagesAt(ctx context.Context, server *client.Client) pages {
	return func(limit int, before *domain.HistoryEntry) ([]domain.HistoryEntry, error) {
		ctx, cancel := context.WithTimeout(ctx, TextTimeout)
		defer cancel()
		var beforeID string
		if before != nil {
			beforeID = before.ID
		}
		return server.History(ctx, min(limit, pageLength), beforeID)
	}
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
	return entry.Receipt(), err
}

// Servers returns the live servers that a wait for a prompt should try in turn. All but the prompt's own refuse at once.
func (c *Conversation) Servers() []*client.Client { return slices.Concat(c.servers, c.others) }

// ServerFor returns the live server of this project that took a prompt, or else the one that was named, or the newest.
func (c *Conversation) ServerFor(ctx context.Context, entry domain.HistoryEntry) (*client.Client, error) {
	if len(c.servers) == 0 {
		return nil, fmt.Errorf("this needs a running server, and none runs in %s; start one with `aiui-claude-channel claude`", c.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	for _, server := range c.servers {
		if health, err := server.Health(ctx); err == nil && health.Instance == entry.Instance {
			return server, nil
		}
	}
	return cmp.Or(c.named, c.servers[len(c.servers)-1]), nil
}

// Clear deletes the project's history and its prompts' files, and has its live servers forget it.
func (c *Conversation) Clear(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	// The files come first, so that a server keeps whole what it takes after its own clearing.
	if c.store != nil {
		_, err = c.store.Clear()
	}
	for _, server := range c.servers {
		if failure := server.ClearHistory(ctx); failure != nil {
			err = errors.Join(err, fmt.Errorf("a live server may still list its own prompts: %w", failure))
		}
	}
	if c.store != nil {
		err = errors.Join(err, attachments.Open(c.Name).RemoveAll())
	}
	return err
}

// Diff returns what Claude changed for a prompt.
func (c *Conversation) Diff(ctx context.Context, id string) (diff string, err error) {
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	for _, server := range c.Servers() {
		if diff, err = server.Diff(ctx, id); err == nil {
			return diff, nil
		}
	}
	if c.store == nil {
		return "", err
	}
	receipt, err := c.Receipt(ctx, id)
	if err != nil {
		return "", err
	}
	hunks, err := c.store.Diffs(id)
	return receipt.Work.Diff(hunks, ""), err
}
