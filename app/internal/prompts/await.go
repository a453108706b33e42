package prompts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// follow passes a follower what is known of its prompt, and then each update, until stop is called.
func (d *Dispatcher) follow(f *follower) (stop func(), err error) {
	var release func()
	d.change(func() {
		var known []domain.Update
		known, release, err = d.ledger.Hold(f.promptID)
		if err == nil {
			if f.wantsSteps { // after the status, and before any reply that ends a wait
				known = slices.Insert(known, min(1, len(known)), d.stepsSoFar(f.promptID)...)
			}
			activity := d.ledger.Activity()
			d.events.enqueue(queued{step: func() { d.events.join(f, known, activity) }})
		}
	})
	if err != nil {
		return nil, err
	}
	leave := d.Attend()
	return func() {
		leave()
		d.events.remove(f)
		d.change(release)
	}, nil
}

// stepsSoFar is called under the lock.
func (d *Dispatcher) stepsSoFar(id string) (updates []domain.Update) {
	if receipt, _ := d.ledger.Lookup(id); receipt.Work != nil {
		for _, step := range receipt.Work.Steps {
			updates = append(updates, domain.Update{Kind: domain.UpdateStep, PromptID: id, Step: &step})
		}
	}
	return updates
}

// Await waits for a prompt's final reply, and passes each update on the way, its steps too, to
// progress. It returns the update with that reply, or else the last known status and why the wait ended.
func (d *Dispatcher) Await(ctx context.Context, id string, timeout time.Duration, progress func(domain.Update)) (domain.Update, error) {
	if err := d.restore(id); err != nil {
		if closed, ok := errors.AsType[*closedError](err); ok {
			return domain.Update{Status: closed.status}, err
		}
		return domain.Update{}, err
	}
	if d.NoModel {
		timeout = 0
	}
	began := time.Now()
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	last, err := d.waitFor(waiting, id, func(update domain.Update) bool {
		progress(update)
		return update.Final
	})
	switch {
	case errors.Is(err, context.Canceled):
		d.logGivingUp(id, "it left")
	case errors.Is(err, context.DeadlineExceeded):
		d.logGivingUp(id, fmt.Sprint("its time ran out after ", time.Since(began).Round(time.Millisecond)))
	}
	switch {
	case err == nil:
		return last, nil
	case isCauseOfStop(last.Error) && d.isStopping():
		return last, domain.ErrStopping
	case !errors.Is(err, context.DeadlineExceeded):
		return last, err
	case d.NoModel:
		return last, errors.New(causeNoModel)
	}

	var note string
	var hooks bool
	d.change(func() {
		note, hooks = d.ledger.PendingNote(id), d.ledger.Delivery().Hooks
		last.Activity, last.Waiting = d.ledger.Activity(), d.ledger.Standing(id).Waiting
	})
	if note != "" {
		last = domain.Update{Kind: domain.UpdateReply, PromptID: id, Status: last.Status, Text: note, Final: true, Provisional: true}
		progress(last)
		return last, nil
	}
	waited := min(timeout, time.Since(began))
	if waited > time.Second {
		waited = waited.Round(100 * time.Millisecond)
	}
	return last, fmt.Errorf("no answer after %v. %s", waited.Round(time.Millisecond), likelyCause(last, hooks))
}

// waitFor passes a prompt's updates to enough until it returns true, and returns
// the last one, with the latest status. What is already known is passed even if ctx has ended.
func (d *Dispatcher) waitFor(ctx context.Context, id string, enough func(domain.Update) bool) (last domain.Update, err error) {
	updates := newMailbox()
	stop, err := d.follow(&follower{promptID: id, wantsActivity: true, wantsSteps: true, receive: updates.put})
	if err != nil {
		return last, err
	}
	defer stop()
	for {
		update, err := updates.take(ctx)
		if err != nil {
			return last, err
		}
		if update.Kind == domain.UpdateUnanswered {
			return update, errors.New(update.Error)
		}
		done := enough(update)
		if update.Status == "" {
			update.Status = last.Status
		}
		last = update
		if done {
			return last, nil
		}
	}
}

// likelyCause explains a wait that ran out, from its prompt's last status and Claude's activity.
func likelyCause(last domain.Update, hooks bool) string {
	switch {
	case last.Status == domain.StatusSeen && last.Activity.State != domain.ActivityUnknown:
		return "The model has the prompt. Claude is " + last.Activity.String() + "."
	case last.Status == domain.StatusSeen:
		return "The model has the prompt, and may still be working or waiting for a permission in its terminal."
	case last.Status == domain.StatusQueued:
		return "The prompt is still queued: " + cmp.Or(last.Waiting, "it is about to go") + "."
	case last.Status != domain.StatusWritten:
		return "The host stopped reading part-way through the prompt."
	case hooks:
		return "The prompt was written to Claude Code, which has not taken it yet. Claude is " + last.Activity.String() + "."
	}
	return "The prompt was written to Claude Code, and with no hooks there is no sign whether the model saw it. " +
		"Start Claude Code with `aiui-claude-channel claude`, which adds them, and works where channels are off. " +
		"`aiui-claude-channel doctor` checks the rest."
}

func isCauseOfStop(cause string) bool {
	return cause == domain.CauseStopped || cause == domain.CauseNeverTaken || cause == domain.CauseQueueEnded
}
