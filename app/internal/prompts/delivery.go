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
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	hostTimeout = 5 * time.Second
	// lastOutcomeTimeout is how long a stopping server waits to hear how a pending write ended.
	lastOutcomeTimeout = 20 * time.Millisecond
)

const causeCutOff = "the host stopped reading part-way through it, and then the connection ended"

var errHostTimeout = fmt.Errorf("for %.0f s the host was not ready, or did not read", hostTimeout.Seconds())

// delivery takes one sealed prompt to the sink, at most once however often it is tried.
type delivery struct {
	dispatcher *Dispatcher
	source     Source
	parcel     ledger.Parcel
	entry      domain.HistoryEntry
	key        string
	keyDigest  string
	// wasQueued is set if the prompt comes from the queue. staysQueued is set if it is still there after send.
	wasQueued, staysQueued bool

	pending *pendingWrite
	// needsFiles is set once the host has, or may yet get, the paths of the files.
	needsFiles bool
	subscribed bool
}

// pendingWrite is a write that had begun, and not finished, when its time ran out.
type pendingWrite struct {
	done chan struct{}
	err  error // set before done is closed
}

// send follows the contract of [domain.Draft]'s Send.
func (d *delivery) send() (string, error) {
	ctx, cancel := context.WithTimeoutCause(d.source.Context, hostTimeout, errHostTimeout)
	defer cancel()
	defer d.source.watchForStall()()
	d.dispatcher.awaitAfterSuspension(ctx)
	id, err := d.try(ctx)
	if id == "" && d.key != "" { // the refusal's own line knows no key
		d.source.Log.Warn("prompt not sent", d.threadField(), d.keyField(), zap.Error(err))
	}
	if id != "" && d.source.Subscription != nil && d.entry.ExpectsReply && !d.subscribed {
		d.subscribed = true
		d.source.Subscription.add(id, d.source)
	}
	if err == nil && d.dispatcher.NoModel && d.entry.ExpectsReply {
		d.dispatcher.change(func() { d.dispatcher.ledger.GiveUp(id, causeNoModel) })
	}
	return id, err
}

func (d *delivery) try(ctx context.Context) (string, error) {
	id := d.parcel.ID
	if d.pending != nil {
		select {
		case <-ctx.Done():
			return id, stillPending(id)
		case <-d.pending.done:
		}
		if d.pending.err == nil {
			return id, nil
		}
		d.pending, d.needsFiles, d.subscribed = nil, false, false
	}
	earlier, err := d.claimKey(ctx)
	if earlier == "" && err == nil {
		earlier, err = d.claimStoredKey(ctx)
	}
	if earlier != "" && err == nil {
		receipt, _ := d.dispatcher.Lookup(earlier)
		d.staysQueued = receipt.Status == domain.StatusQueued
		d.source.Log.Info("prompt repeated, and not sent again", zap.String("prompt", earlier), d.threadField(), d.keyField())
	}
	if earlier != "" || err != nil {
		return earlier, err
	}

	push, err := d.admit(ctx)
	switch {
	case err != nil:
		d.recordOutcome(err)
	case push:
		err = d.write(ctx)
	default:
		d.dispatcher.Recorder.Sync()
		d.staysQueued = d.dispatcher.awaitDeparture(ctx, id)
	}
	if err != nil && d.pending == nil {
		return "", notDelivered(ctx, err)
	}
	d.needsFiles = true
	return id, err
}

// admit puts the prompt in the queue, unless it may be pushed at once.
func (d *delivery) admit(ctx context.Context) (push bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	d.dispatcher.change(func() {
		if d.dispatcher.isStopping() {
			err = domain.ErrStopping
		} else if push, err = d.dispatcher.ledger.Admit(d.parcel, time.Now()); err == nil && !push {
			d.logArrival(domain.StatusQueued) // logged under the lock, so that this line comes before the one that says the prompt was written
		}
	})
	return push, err
}

// write pushes the prompt, and records the outcome. If that is not known when ctx ends, it is recorded later.
func (d *delivery) write(ctx context.Context) error {
	err := d.callSink(ctx)
	if write, begun := errors.AsType[*ports.PendingError](err); begun {
		if !d.dispatcher.isTaken(d.parcel.ID) {
			d.leavePending(write.Done)
			return stillPending(d.parcel.ID)
		}
		err = nil // a hook or a reply has overtaken the news that the write has ended
	}
	d.recordOutcome(causeOf(ctx, err))
	return err
}

// claimKey enters the prompt in the ledger. If an earlier prompt of this run has
// its key, claimKey waits for that one's outcome, and takes its place only if it was refused.
func (d *delivery) claimKey(ctx context.Context) (earlier string, err error) {
	for {
		var differs bool
		d.dispatcher.change(func() {
			earlier, differs = d.dispatcher.ledger.Open(d.source.Sender, d.parcel.ID, d.key, d.keyDigest, d.entry.ExpectsReply)
			if earlier == "" {
				d.dispatcher.ledger.RequireSchema(d.parcel.ID, d.entry.Schema)
				d.dispatcher.unannounced[d.parcel.ID] = new(d.entry)
			}
		})
		if earlier == "" {
			return "", nil
		}
		last, err := d.dispatcher.waitFor(ctx, earlier, func(update domain.Update) bool {
			return update.Kind == domain.UpdateStatus && update.Status != domain.StatusPending
		})
		switch {
		case differs && (err == nil || ctx.Err() != nil && last.Status == domain.StatusPending):
			return "", fmt.Errorf("%w, in the prompt %s, so nothing was sent; give this one a key of its own", domain.ErrKeyReused, earlier)
		case err == nil:
			return earlier, nil
		case ctx.Err() == nil:
			continue
		case last.Status == domain.StatusPending:
			return earlier, stillPending(earlier)
		}
		return "", notDelivered(ctx, ctx.Err())
	}
}

// claimStoredKey returns the id of the prompt that another run, past or live, has taken under the key, if there is one.
func (d *delivery) claimStoredKey(ctx context.Context) (earlier string, err error) {
	if d.parcel.KeyDigest == "" {
		return "", nil
	}
	use, err := d.dispatcher.keys.claim(ctx, d.parcel.KeyDigest, d.parcel.ID)
	if use.PromptID == "" && err == nil {
		return "", nil
	}
	d.dispatcher.change(func() { d.dispatcher.ledger.Withdraw(d.parcel.ID, "it is a repeat") })
	if err != nil {
		return "", fmt.Errorf("%w: %w", domain.ErrUnavailable, err)
	}

	running := d.dispatcher.keys.isRunning(use.Instance)
	known := domain.HistoryEntry{ID: use.PromptID, Status: domain.StatusWritten, Instance: use.Instance, Sender: d.entry.Sender, Origin: d.entry.Origin, ExpectsReply: true}
	if !running {
		known.Unanswered = domain.CauseStopped
	}
	switch {
	case use.Status == domain.StatusQueued:
		known.Status = use.Status
	case use.Status != domain.StatusPending:
	case running:
		known.Status, err = use.Status, stillPending(use.PromptID)
	default:
		known.Status, err = use.Status, fmt.Errorf("%w: a server stopped while it wrote %s, so it is not known whether that arrived, "+
			"and it is not sent again; to send it all the same, use another key", domain.ErrPending, use.PromptID)
	}
	d.dispatcher.keepKnownByKey(known)
	return use.PromptID, err
}

func (d *delivery) callSink(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			d.source.Log.Error("the sink panicked", zap.Any("cause", cause), zap.Stack("stack"))
			err = fmt.Errorf("the sink panicked: %v", cause)
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.dispatcher.Sink.SendPrompt(ctx, d.parcel.Prompt)
}

// leavePending records the outcome of a write in the background, whenever it comes.
func (d *delivery) leavePending(outcome <-chan error) {
	write := &pendingWrite{done: make(chan struct{})}
	d.pending, d.needsFiles = write, true
	finish := func() {
		defer close(write.done)
		known := true
		select {
		case write.err = <-outcome:
		case <-d.dispatcher.stopping:
			select {
			case write.err = <-outcome:
			case <-time.After(lastOutcomeTimeout):
				write.err, known = domain.ErrStopping, false
			}
		}
		if known {
			d.recordOutcome(cutOff(write.err))
		} else { // the stored key stays in doubt
			d.dispatcher.change(func() { d.dispatcher.ledger.Withdraw(d.parcel.ID, causeCutOff) })
		}
		if write.err != nil {
			d.source.Log.Warn("pending prompt lost", zap.String("prompt", d.parcel.ID), d.threadField(), d.keyField(), zap.Error(write.err))
		}
	}
	d.source.Log.Warn("prompt pending", zap.String("prompt", d.parcel.ID), d.threadField(), d.keyField(), zap.String("status", string(domain.StatusPending)))
	d.dispatcher.change(func() {
		d.dispatcher.ledger.Pending(d.parcel.ID)
		if d.dispatcher.isStopping() && !d.wasQueued { // the push of a queued prompt is itself in the group
			go finish()
		} else {
			d.dispatcher.background.Go(finish)
		}
	})
}

// recordOutcome takes how the write ended.
func (d *delivery) recordOutcome(err error) {
	id, ledger := d.parcel.ID, d.dispatcher.ledger
	if err != nil {
		d.dispatcher.keys.save(d.parcel.KeyDigest, id, domain.StatusNotSent)
		d.dispatcher.change(func() { ledger.Withdraw(id, err.Error()) })
		return
	}
	d.dispatcher.keys.save(d.parcel.KeyDigest, id, domain.StatusWritten)
	d.logArrival(domain.StatusWritten)
	d.dispatcher.change(func() { ledger.Written(id) })
}

// logArrival describes the prompt in its first line.
func (d *delivery) logArrival(status domain.Status) {
	if d.wasQueued {
		d.source.Log.Info("prompt written", zap.String("prompt", d.parcel.ID), zap.String("status", string(status)))
		return
	}
	d.source.Log.Info("prompt "+string(status), zap.String("prompt", d.parcel.ID), d.threadField(), d.keyField(), zap.String("status", string(status)),
		zap.Int("bytes", len(d.parcel.Content)), zap.Int("files", len(d.entry.Files)), d.metaField(), d.dispatcher.contentField(d.parcel.Content))
}

// cutOff words the failure of a write that had been pending.
func cutOff(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(causeCutOff)
}

func (d *delivery) threadField() zap.Field { return logfield.Optional("thread", d.source.ThreadID) }

func stillPending(id string) error {
	return fmt.Errorf("%w: the host stopped reading part-way through %s, and gets the rest when it reads again; do not send it anew", domain.ErrPending, id)
}

func notDelivered(ctx context.Context, err error) error {
	return fmt.Errorf("%w: %w", domain.ErrUnavailable, causeOf(ctx, err))
}

// causeOf returns why ctx ended, if that is all that err says.
func causeOf(ctx context.Context, err error) error {
	if ended := ctx.Err(); ended != nil && errors.Is(err, ended) {
		return context.Cause(ctx)
	}
	return err
}

const (
	// backlogPeriod is how long after a suspension a prompt may still be one that came during it.
	backlogPeriod = time.Second
	// backlogDelay is well past stallDelay, after which every transport looks out for its sender leaving.
	backlogDelay = 5 * stallDelay
)

// awaitAfterSuspension delays a prompt that may have lain in its socket while the process was
// suspended, as by Ctrl-Z. If its sender gave up meanwhile, that news lies right behind it, and ends ctx.
func (d *Dispatcher) awaitAfterSuspension(ctx context.Context) {
	if d.LastResumed == nil || time.Since(d.LastResumed()) > backlogPeriod {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(backlogDelay):
	}
}
