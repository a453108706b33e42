package destination

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Stopped is what came of a request to stop a prompt.
type Stopped struct {
	domain.StopResult
	// Prompt and Others, which has the prompts of Also, may lack all but their ids.
	Prompt domain.HistoryEntry
	Others []domain.HistoryEntry
}

// Stop asks each live server in turn to stop a prompt. Only the prompt's own can.
func (c *Conversation) Stop(ctx context.Context, id string) (Stopped, error) {
	receipt, err := c.Receipt(ctx, id)
	if err != nil {
		return Stopped{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	var refusals []error
	for _, server := range c.Servers() {
		stopped, err := stopAt(ctx, server, id)
		if err == nil {
			return stopped, nil
		}
		if StatusOf(err) != http.StatusNotFound {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) == 0 {
		refusals = []error{fmt.Errorf("it is %s, and its server has ended", receipt.Status)}
	}
	return Stopped{}, fmt.Errorf("%s was not stopped: %w", id, errors.Join(refusals...))
}

// StopCurrent stops the prompt that Claude is working on in this project. With none, it stops the
// last one queued, or else the latest that is still open, such as one that waits for background work.
func (c *Conversation) StopCurrent(ctx context.Context) (Stopped, error) {
	entries, err := c.List(ctx, 2*keptInMemory) // a full queue may have come after the running prompt
	if err != nil {
		return Stopped{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	byInstance := map[string]*client.Client{}
	for _, server := range c.servers {
		if health, err := server.Health(ctx); err == nil && (c.named == nil || server == c.named) {
			byInstance[health.Instance] = server
		}
	}
	for _, wanted := range []func(domain.HistoryEntry) bool{
		func(e domain.HistoryEntry) bool { return e.Running },
		func(e domain.HistoryEntry) bool { return e.Status == domain.StatusQueued },
		func(e domain.HistoryEntry) bool { return e.Status != domain.StatusAnswered && e.Unanswered == "" },
	} {
		for _, entry := range entries {
			server := byInstance[entry.Instance]
			if server == nil || !wanted(entry) {
				continue
			}
			// Of a prompt that asked for no answer, only its server knows whether it is over.
			if stopped, err := stopAt(ctx, server, entry.ID); StatusOf(err) != http.StatusConflict {
				return stopped, err
			}
		}
	}
	return Stopped{}, fmt.Errorf("%s has no open prompt to stop", c.Name)
}

func stopAt(ctx context.Context, server *client.Client, id string) (stopped Stopped, err error) {
	if err := server.Call(ctx, http.MethodPost, "/prompts/"+url.PathEscape(id)+"/stop", nil, nil, &stopped.StopResult); err != nil {
		return stopped, err
	}
	entries, _ := gather(pagesAt(ctx, server), 1+len(stopped.Also), func(e domain.HistoryEntry) bool { // the ids will do
		return e.ID == id || slices.Contains(stopped.Also, e.ID)
	})
	described := func(id string) domain.HistoryEntry {
		if i := slices.IndexFunc(entries, func(e domain.HistoryEntry) bool { return e.ID == id }); i >= 0 {
			return entries[i]
		}
		return domain.HistoryEntry{ID: id}
	}
	stopped.Prompt = described(id)
	for _, other := range stopped.Also {
		stopped.Others = append(stopped.Others, described(other))
	}
	return stopped, nil
}
