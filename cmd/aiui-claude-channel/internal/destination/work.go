package destination

import (
	"context"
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
