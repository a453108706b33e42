package prompts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
)

// briefWait is how long a sender's answer waits for a prompt that is about to leave the queue.
const briefWait = time.Second

// awaitDeparture waits briefly for a prompt to leave the queue, and reports whether it is still there.
// A sender is then not told "queued" for a prompt that leaves a moment later.
func (d *Dispatcher) awaitDeparture(ctx context.Context, id string) (stays bool) {
	ctx, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	stays = true
	_ = d.await(ctx, func() bool {
		receipt, _ := d.ledger.Lookup(id)
		// A prompt whose push failed is reported as queued too. Its receipt has the failure.
		stays = receipt.Status == domain.StatusQueued || receipt.Status == domain.StatusNotSent || receipt.Status == ""
		return !d.ledger.IsAboutToGo(id, time.Now())
	})
	return stays
}

// storeDeparture must come before the host gets a prompt from the queue. The history goes
// first, so that after a crash a prompt that it calls not sent always has a free key.
func (d *Dispatcher) storeDeparture(keyStatus domain.Status, parcels ...ledger.Parcel) {
	if len(parcels) == 0 {
		return
	}
	d.Recorder.Sync()
	for _, parcel := range parcels {
		d.keys.save(parcel.KeyDigest, parcel.ID, keyStatus)
	}
}

// AwaitTaken waits while an idle session has a prompt and has not taken it, which is a few seconds at most.
func (d *Dispatcher) AwaitTaken(ctx context.Context, id string) error {
	return d.await(ctx, func() bool { return !d.ledger.IsDue(id) })
}

// SendNow has a queued prompt join the running turn, and returns its status after that.
func (d *Dispatcher) SendNow(ctx context.Context, by domain.Sender, id string) (domain.Status, error) {
	if err := d.CheckManageable(by, id); err != nil {
		return "", err
	}
	var err error
	d.change(func() { err = d.ledger.SendNow(id, time.Now()) })
	if err != nil {
		return "", err
	}
	d.Log.Info("prompt sent ahead", zap.String("prompt", id), logfield.Optional("origin", by.Origin))
	d.awaitDeparture(ctx, id)
	receipt, err := d.Lookup(id)
	if err == nil && receipt.Status == domain.StatusNotSent {
		err = fmt.Errorf("%w: %s", domain.ErrOver, receipt.Unanswered)
	}
	return receipt.Status, err
}

// StopPrompt asks for an end of the work on a prompt. With nothing to stop here, the error is [domain.ErrOver].
func (d *Dispatcher) StopPrompt(by domain.Sender, id string) (result domain.StopResult, err error) {
	if err := d.CheckManageable(by, id); err != nil {
		return result, err
	}
	d.change(func() { result, err = d.ledger.Stop(id, time.Now()) })
	if err == nil {
		d.Log.Info("stop asked for", zap.String("prompt", id), zap.String("state", string(result.State)), logfield.Optional("origin", by.Origin))
	}
	return result, err
}

// CheckManageable fails unless the sender may act on the prompt, and this server can.
func (d *Dispatcher) CheckManageable(by domain.Sender, id string) error {
	if err := d.CheckOwner(by, id); err != nil {
		return err
	}
	if closed, ok := errors.AsType[*closedError](d.restore(id)); ok {
		return fmt.Errorf("%w here: %w", domain.ErrOver, closed)
	}
	return nil
}

// FetchInbox returns the next queued prompts and marks them seen. With none, it waits
// up to wait for one, but not while the user's typed words wait for the call to end.
func (d *Dispatcher) FetchInbox(ctx context.Context, wait time.Duration) (fetched []domain.Prompt, err error) {
	if !d.isInbox() {
		return nil, errors.New("this server pushes its prompts, and has no inbox")
	}
	began, ranOut := time.Now(), wait <= 0
	defer time.AfterFunc(wait, func() { d.change(func() { ranOut = true }) }).Stop()
	var typed int
	var parcels []ledger.Parcel
	d.change(func() { typed = d.ledger.BeginFetch() })
	defer d.change(d.ledger.EndFetch)
	err = d.await(ctx, func() bool {
		if d.ledger.UserWaits(typed) {
			return true
		}
		parcels = d.ledger.Fetch(began)
		return len(parcels) > 0 || ranOut
	})
	d.storeDeparture(domain.StatusWritten, parcels...)
	for _, parcel := range parcels {
		fetched = append(fetched, parcel.Prompt)
	}
	return fetched, err
}

// ReturnToInbox queues fetched prompts again, in their old places, because the model never got them.
func (d *Dispatcher) ReturnToInbox(fetched []domain.Prompt) {
	d.change(func() {
		for _, prompt := range fetched {
			d.ledger.Unfetch(prompt)
		}
	})
}

// Relay takes a report of the relay's, and waits until there is an order for it, or a later call has taken its place.
func (d *Dispatcher) Relay(ctx context.Context, report ledger.RelayReport) (order ledger.RelayOrder, err error) {
	d.change(func() { d.ledger.BeginRelayCall(report, time.Now()) })
	defer d.change(func() { d.ledger.EndRelayCall(time.Now()) })
	err = d.await(ctx, func() (done bool) {
		order, done = d.ledger.RelayOrder(report)
		return done
	})
	if order.Submit != nil {
		d.storeDeparture(domain.StatusWritten, *order.Submit)
	}
	return order, err
}
