package destination

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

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

// Stop asks each live server in turn to stop a prompt. Only the prompt's own can.
func (c *Conversation) Stop(ctx context.Context, id string) (domain.StopState, error) {
	receipt, err := c.Receipt(ctx, id)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	var refusals []error
	for _, server := range c.Servers() {
		state, err := server.Stop(ctx, id)
		if err == nil {
			return state, nil
		}
		if StatusOf(err) != http.StatusNotFound {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) == 0 {
		refusals = []error{fmt.Errorf("it is %s, and no live server can stop it; one from before an upgrade cannot", receipt.Status)}
	}
	return "", fmt.Errorf("%s was not stopped: %w", id, errors.Join(refusals...))
}

// StopLatest stops the project's latest open prompt, and returns its id.
func (c *Conversation) StopLatest(ctx context.Context) (id string, state domain.StopState, err error) {
	entries, err := c.List(ctx, keptInMemory)
	if err != nil {
		return "", "", err
	}
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	byInstance := map[string]*client.Client{}
	for _, server := range c.servers {
		if health, err := server.Health(ctx); err == nil {
			byInstance[health.Instance] = server
		}
	}
	for _, entry := range entries {
		server := byInstance[entry.Instance]
		if server == nil || entry.Status == domain.StatusAnswered || entry.Unanswered != "" {
			continue
		}
		// Of a prompt that asked for no answer, only its server knows whether it is over.
		if state, err = server.Stop(ctx, entry.ID); StatusOf(err) != http.StatusConflict {
			return entry.ID, state, err
		}
	}
	return "", "", fmt.Errorf("%s has no open prompt to stop", c.Name)
}
