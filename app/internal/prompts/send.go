package prompts

import (
	"context"
	"errors"
	"fmt"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// pendingWrite is a write that outlasted its sender's patience.
type pendingWrite struct {
	done chan struct{}
	err  error
}

// Send implements [domain.Draft].
func (d *draft) Send() (string, error) {
	ctx := newPatience(d.sender.Context, d.sender.Waiting)
	defer ctx.release()
	id, err := d.deliver(ctx)
	if id != "" && d.sender.Subscription != nil && d.expectsReply && !d.subscribed {
		d.subscribed = true
		d.sender.Subscription.add(id, d.sender.ThreadID)
	}
	return id, err
}

func (d *draft) deliver(ctx context.Context) (string, error) {
	id := d.prompt.ID
	if d.pending != nil {
		select {
		case <-ctx.Done():
			return id, stillPending(id)
		case <-d.pending.done:
		}
		if d.pending.err == nil {
			return id, nil
		}
		d.pending, d.keepFiles, d.subscribed = nil, false, false
	}
	if earlier, err := d.open(ctx); earlier != "" || err != nil {
		return earlier, err
	}

	err := d.callSink(ctx)
	if write, begun := errors.AsType[*ports.PendingError](err); begun {
		d.leavePending(write.Done)
		return id, stillPending(id)
	}
	d.settle(err)
	if err != nil {
		return "", notDelivered(ctx, err)
	}
	d.keepFiles = true
	return id, nil
}

// open claims the prompt's idempotency key. If an earlier prompt has it, open
// waits for that one's outcome, and takes its place only if it was refused.
func (d *draft) open(ctx context.Context) (earlier string, err error) {
	for {
		d.mu.Lock()
		earlier = d.ledger.Open(d.prompt.ID, d.key, d.expectsReply)
		d.mu.Unlock()
		if earlier == "" {
			return "", nil
		}
		last, err := d.follow(ctx, earlier, func(update domain.Update) bool {
			return update.Kind == domain.UpdateStatus && update.Status != domain.StatusPending
		})
		switch {
		case err == nil:
			d.sender.Log.Info("prompt repeated, and not sent again", zap.String("prompt", earlier), d.threadField())
			return earlier, nil
		case ctx.Err() == nil:
			continue
		case last.Status == domain.StatusPending:
			return earlier, stillPending(earlier)
		}
		return "", notDelivered(ctx, ctx.Err())
	}
}

func (d *draft) callSink(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			d.sender.Log.Error("the sink panicked", zap.Any("cause", cause), zap.Stack("stack"))
			err = fmt.Errorf("the sink panicked: %v", cause)
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.Sink.SendPrompt(ctx, d.prompt)
}

func (d *draft) leavePending(outcome <-chan error) {
	write := &pendingWrite{done: make(chan struct{})}
	d.pending, d.keepFiles = write, true
	d.mu.Lock()
	d.ledger.Advance(d.prompt.ID, domain.StatusPending, "")
	d.mu.Unlock()
	go func() {
		defer close(write.done)
		select {
		case write.err = <-outcome:
		case <-d.life.Done():
			write.err = context.Cause(d.life)
		}
		if d.settle(write.err); write.err != nil {
			d.sender.Log.Warn("pending prompt lost", zap.String("prompt", d.prompt.ID), d.threadField(), zap.Error(write.err))
		}
	}()
}

// settle records how the write ended.
func (d *draft) settle(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.ledger.Withdraw(d.prompt.ID)
		return
	}
	d.sender.Log.Info("prompt written", zap.String("prompt", d.prompt.ID), d.threadField(), zap.String("status", string(domain.StatusWritten)),
		zap.Int("bytes", len(d.prompt.Content)), zap.Int("files", len(d.files)), d.contentField(d.prompt.Content))
	d.ledger.Advance(d.prompt.ID, domain.StatusWritten, "")
}

func (d *draft) threadField() zap.Field { return logfield.Optional("thread", d.sender.ThreadID) }

func stillPending(id string) error {
	return fmt.Errorf("%w: the host stopped reading part-way through %s, and gets the rest when it reads again; do not send it anew", domain.ErrPending, id)
}

func notDelivered(ctx context.Context, err error) error {
	if ended := ctx.Err(); ended != nil && errors.Is(err, ended) {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("%w: %w", domain.ErrUnavailable, err)
}
