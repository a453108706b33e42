package prompts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const noModel = "no answer will come: this is a debug server (serve), which prints prompts and has no model"

// Reply records the model's answer to a prompt, or a progress note.
func (d *Dispatcher) Reply(id string, reply domain.Reply) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.ledger.Reply(id, reply); err != nil {
		d.Log.Warn("reply refused", zap.String("prompt", id[:min(len(id), 64)]), zap.Error(err))
		return err
	}
	d.Log.Info("reply recorded", zap.String("prompt", id), zap.Bool("final", reply.Final), zap.Int("bytes", len(reply.Text)), d.contentField(reply.Text))
	return nil
}

// Hook applies what a Claude Code hook reported.
func (d *Dispatcher) Hook(event domain.HookEvent) {
	d.mu.Lock()
	defer d.mu.Unlock()
	event.At = time.Now()
	d.ledger.Hook(event)
	d.ledger.HostState(domain.ActivityUnknown, event.At)
}

// Lookup returns a prompt's receipt.
func (d *Dispatcher) Lookup(id string) (domain.Receipt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.Lookup(id)
}

// Await waits for a prompt's final reply, and passes each update on the way to
// progress. It returns the update with that reply, or else the last known status and why the wait ended.
func (d *Dispatcher) Await(ctx context.Context, id string, timeout time.Duration, progress func(domain.Update)) (domain.Update, error) {
	if d.NoModel {
		timeout = 0
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	last, err := d.follow(waiting, id, func(update domain.Update) bool {
		progress(update)
		return update.Final
	})
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return last, err
	case d.NoModel:
		return last, errors.New(noModel)
	}
	if timeout > time.Second {
		timeout = timeout.Round(100 * time.Millisecond)
	}
	return last, fmt.Errorf("no answer after %v. %s", timeout, d.likelyCause(last.Status))
}

func (d *Dispatcher) likelyCause(status domain.Status) string {
	switch {
	case status == domain.StatusSeen:
		return "The model has the prompt, and may still be working or waiting for a permission in its terminal."
	case status != domain.StatusWritten:
		return "The host stopped reading part-way through the prompt."
	case d.inbox != nil:
		return "The prompt is still queued: the model has not called the inbox tool. Ask it to check its inbox."
	}
	return "The prompt was written to Claude Code, which acknowledges nothing, and there is no sign that the model saw it. " +
		"Likely causes: Claude Code was started without the channel; channels are off for it " +
		"(no login, an organisation's policy, Bedrock, Vertex or Foundry); or it is still busy with another turn. " +
		"Start it with `aiui-claude-channel claude`, or with `claude --dangerously-load-development-channels server:aiui`. " +
		"`aiui-claude-channel doctor` checks the rest."
}

// follow passes a prompt's updates to enough until it returns true, and returns
// the last one, with the latest status. What is already known is passed even if ctx has ended.
func (d *Dispatcher) follow(ctx context.Context, id string, enough func(domain.Update) bool) (last domain.Update, err error) {
	var news []domain.Update
	arrived := make(chan struct{}, 1)
	d.mu.Lock()
	stop, err := d.ledger.Watch(id, func(update domain.Update) {
		news = append(news, update)
		select {
		case arrived <- struct{}{}:
		default:
		}
	})
	d.mu.Unlock()
	if err != nil {
		return last, err
	}
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		stop()
	}()
	for {
		d.mu.Lock()
		batch := news
		news = nil
		d.mu.Unlock()
		for _, update := range batch {
			if update.Kind == domain.UpdateUnanswered {
				return update, errors.New(update.Error)
			}
			done := enough(update)
			if update.Status == "" {
				update.Status = last.Status
			}
			if last = update; done {
				return last, nil
			}
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return last, context.Cause(ctx)
		}
	}
}
