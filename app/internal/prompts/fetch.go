package prompts

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// FetchInbox returns the oldest queued prompts and marks them seen. With none, it waits up to wait for one.
func (d *Dispatcher) FetchInbox(ctx context.Context, wait time.Duration) ([]domain.Prompt, error) {
	if d.inbox == nil {
		return nil, errors.New("this server pushes its prompts, and has no inbox")
	}
	began, timeout := time.Now(), time.NewTimer(wait)
	defer timeout.Stop()
	for ctx.Err() == nil {
		var taken []domain.Prompt
		var arrival <-chan struct{}
		d.change(func() {
			taken, arrival = d.inbox.take()
			for _, prompt := range taken {
				d.ledger.Fetched(prompt.ID, began)
			}
		})
		if len(taken) > 0 {
			return taken, nil
		}
		select {
		case <-arrival:
		case <-ctx.Done():
		case <-timeout.C:
			return nil, nil
		case <-d.life.Done():
			return nil, context.Cause(d.life)
		}
	}
	return nil, context.Cause(ctx)
}

// ReturnToInbox queues fetched prompts again, in their old places, because the model never got them.
func (d *Dispatcher) ReturnToInbox(fetched []domain.Prompt) {
	d.change(func() {
		for _, prompt := range fetched {
			if d.ledger.Unfetch(prompt.ID) {
				d.inbox.putBack(prompt)
				d.Log.Info("prompt queued again", zap.String("prompt", prompt.ID), zap.String("cause", "the inbox call was cancelled"))
			}
		}
	})
}
