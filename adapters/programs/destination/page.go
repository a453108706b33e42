package destination

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// ErrUnresponsive means that a page's session has its port open, and does not answer.
var ErrUnresponsive = errors.New("not responding, as when Claude Code is suspended: run fg in its terminal")

// URLForPage returns the address of the session that a page is to connect to.
func (d *Destination) URLForPage(ctx context.Context) (string, error) {
	if d.URL != nil {
		return strings.TrimSuffix(d.URL.String(), "/"), nil
	}
	server, err := d.ChooseForPage(ctx)
	if err != nil {
		return "", err
	}
	return URL(server), nil
}

// ChooseForPage is like [Destination.Choose] for a page, which cannot be asked.
// Of several it takes the newest, and it waits for one that is suspended. The Vite plugin has the same rules.
func (d *Destination) ChooseForPage(ctx context.Context) (domain.ServerInfo, error) {
	states, err := d.byState(ctx)
	if err != nil {
		return domain.ServerInfo{}, fmt.Errorf("the registry cannot be read: %w", err)
	}
	thatAre := func(wanted state) []domain.ServerInfo {
		if d.Tag != "" {
			return Tagged(ctx, states[wanted], d.Tag)
		}
		return likeliest(states[wanted], d.Dir)
	}
	answering, waiting := thatAre(running), thatAre(silent)

	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case slices.Contains(waiting, d.previous) || len(waiting) > 0 && len(answering) == 0:
		return domain.ServerInfo{}, fmt.Errorf("the session in %s is %w", d.Dir, ErrUnresponsive)
	case slices.Contains(answering, d.previous):
		return d.previous, nil
	case d.Tag != "" && len(tagsOf(answering)) > 1:
		return domain.ServerInfo{}, fmt.Errorf("several sessions match the tag %q: %s", d.Tag, strings.Join(tagsOf(answering), ", "))
	case len(answering) > 0:
		d.previous = slices.MaxFunc(likeliest(answering, d.Dir), func(a, b domain.ServerInfo) int { return strings.Compare(a.StartedAt, b.StartedAt) })
		return d.previous, nil
	case len(thatAre(unproven)) > 0:
		return domain.ServerInfo{}, fmt.Errorf("what answers for the private session in %s does not hold your key: restart the session", d.Dir)
	}
	which := "no session"
	if d.Tag != "" {
		which = fmt.Sprintf("no session with the tag %q", d.Tag)
	}
	return domain.ServerInfo{}, fmt.Errorf("%s is running in %s: start one there with aiui-claude-channel claude", which, d.Dir)
}

func tagsOf(servers []domain.ServerInfo) (tags []string) {
	for _, server := range servers {
		tags = append(tags, server.Tag)
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// state is what has become of a registry entry's server.
type state int

const (
	gone state = iota
	running
	silent
	// unproven answers with a private server's pid, which anyone can learn, but does not hold the user's key.
	unproven
)

// byState asks only the servers that may be meant, so that another project's suspended session holds nothing up.
func (d *Destination) byState(ctx context.Context) (map[state][]domain.ServerInfo, error) {
	cache, err := registry.CacheDir()
	if err != nil {
		return nil, err
	}
	entries, err := registry.New(cache).List()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	states := map[state][]domain.ServerInfo{}
	var mu sync.Mutex
	var probes sync.WaitGroup
	if d.OnlyCovering {
		entries = covering(entries, d.Dir)
	}
	for _, entry := range entries {
		probes.Go(func() {
			found := stateOf(ctx, entry)
			mu.Lock()
			defer mu.Unlock()
			states[found] = append(states[found], entry)
		})
	}
	probes.Wait()
	return states, nil
}

func stateOf(ctx context.Context, entry domain.ServerInfo) state {
	confirmed, _ := probe(ctx, entry)
	proven := true
	if confirmed && entry.Private {
		_, err := Client(entry).Health(ctx)
		proven = err == nil
	}
	switch {
	case confirmed && proven:
		return running
	case ctx.Err() != nil:
		return silent
	case confirmed:
		return unproven
	}
	return gone
}
