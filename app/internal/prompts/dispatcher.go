// Package prompts takes a prompt from its draft to the sink, keeps its receipt,
// and publishes all that happens to it as one stream of events.
package prompts

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Causes of a wait's end, worded for the sender.
const (
	causeNoModel     = "no answer will come: this is a debug server (serve), which prints prompts and has no model"
	causeStopped     = "the server stopped before an answer came"
	causeNotFetched  = "the server stopped before the model fetched this from its inbox"
	causeOtherServer = "the prompt went to another session that runs in this folder; wait for its answer there"
)

// Options configure a [Dispatcher].
type Options struct {
	// Instance names this run of the server.
	Instance string
	// Sink takes the prompts. If it is nil they wait in the inbox.
	Sink  ports.PromptSink
	Store ports.AttachmentStore
	// Recordings adds transcripts and pictures to audio and video files.
	Recordings *recordings.Reader
	// Recall finds a prompt that the ledger no longer has, or that an earlier run took.
	Recall func(id string) (domain.HistoryEntry, error)
	// Keys, if set, makes idempotency keys outlast this run.
	Keys ports.History
	// HostState, if set, asks the host what it is doing.
	HostState func(context.Context) domain.ActivityState
	// LastResumed, if set, tells when the process last went on after being suspended.
	LastResumed func() time.Time

	Log *zap.Logger
	// LogContent adds the text of prompts and replies to the log.
	LogContent bool
	// NoModel ends every wait for an answer at once.
	NoModel bool
}

// Dispatcher is the one way from any sender to the host. It is safe for concurrent use.
type Dispatcher struct {
	Options
	life       context.Context
	textBudget *budget.Budget
	inbox      *inbox // nil when prompts are pushed
	events     eventStream
	hostWatch  *hostWatch
	// stopping is closed by Stop. pendingWrites grows only before that, under mu.
	stopping      chan struct{}
	pendingWrites sync.WaitGroup

	mu     sync.Mutex
	ledger *domain.Ledger
	// unannounced holds the entries of prompts that are being sent, until their first event carries them.
	unannounced map[string]*domain.HistoryEntry
	lastAt      time.Time
}

// NewDispatcher returns a dispatcher whose waits end with life.
func NewDispatcher(life context.Context, options Options) *Dispatcher {
	d := &Dispatcher{
		Options: options, life: life, textBudget: budget.New("unfinished text"), stopping: make(chan struct{}),
		ledger: domain.NewLedger(nil), unannounced: map[string]*domain.HistoryEntry{},
	}
	if d.Sink == nil {
		d.inbox = newInbox()
		d.Sink = d.inbox
	}
	d.hostWatch = &hostWatch{dispatcher: d}
	d.ledger.Observe(d.enqueue)
	d.Observe(d.logEvent)
	return d
}

// Observe adds an observer for good.
func (d *Dispatcher) Observe(observer wiring.Observer) { d.events.observe(observer) }

// change runs edit under the lock, and then delivers the events that it caused.
func (d *Dispatcher) change(edit func()) {
	defer d.events.deliver()
	d.mu.Lock()
	defer d.mu.Unlock()
	edit()
}

// enqueue gets the ledger's events, under the lock.
func (d *Dispatcher) enqueue(event domain.PromptEvent) {
	if entry := d.unannounced[event.PromptID]; entry != nil {
		delete(d.unannounced, entry.ID)
		if !event.Withdrawn {
			entry.At = d.nextTime()
			event.Prompt = entry
		}
	}
	if event.Withdrawn && event.Status == domain.StatusPending {
		event.Status = domain.StatusNotSent
		event.Error += ": the host stopped reading part-way through it, and then the connection ended"
	}
	d.events.enqueue(queued{event: event})
}

// nextTime never repeats a time, so that the history keeps the order of delivery.
func (d *Dispatcher) nextTime() time.Time {
	now := time.Now().UTC().Truncate(time.Microsecond)
	if !now.After(d.lastAt) {
		now = d.lastAt.Add(time.Microsecond)
	}
	d.lastAt = now
	return now
}

// logEvent leaves the first statuses to the delivery, which knows the sender.
func (d *Dispatcher) logEvent(event domain.PromptEvent) {
	prompt := zap.String("prompt", event.PromptID)
	switch {
	case event.Kind == domain.UpdateActivity:
		d.Log.Debug("activity", zap.String("state", string(event.Activity.State)), zap.String("tool", event.Activity.Tool))
	case event.Kind == domain.UpdateReply:
		d.Log.Info("reply recorded", prompt, zap.Bool("final", event.Final), zap.Int("bytes", len(event.Text)), d.contentField(event.Text))
	case event.Kind == domain.UpdateUnanswered && !event.Withdrawn && event.Status != domain.StatusAnswered:
		d.Log.Info("prompt unanswered", prompt, zap.String("cause", event.Error))
	case event.Evidence != "":
		d.Log.Info("prompt "+string(event.Status), prompt, zap.String("status", string(event.Status)), zap.String("evidence", event.Evidence))
	}
}

func (d *Dispatcher) contentField(text string) zap.Field {
	if !d.LogContent {
		return zap.Skip()
	}
	return zap.String("content", text)
}

// Reply records the model's answer to a prompt, or a progress note.
func (d *Dispatcher) Reply(id string, reply domain.Reply) error {
	err := d.restore(id)
	if err == nil {
		d.change(func() { err = d.ledger.Reply(id, reply) })
	}
	if err != nil {
		d.Log.Warn("reply refused", zap.String("prompt", fmt.Sprintf("%.64s", id)), zap.Error(err))
	}
	return err
}

// Hook applies what a Claude Code hook reported.
func (d *Dispatcher) Hook(event domain.HookEvent) {
	d.change(func() {
		event.At = time.Now()
		d.ledger.Hook(event)
		if d.HostState == nil {
			d.ledger.HostState(domain.ActivityUnknown, event.At)
		}
		d.hostWatch.schedule(event.Stopped)
	})
}

// Activity returns what Claude is doing. Asking makes the next poll of the host worth its cost.
func (d *Dispatcher) Activity() domain.Activity {
	d.hostWatch.glanced.Store(true)
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.Activity()
}

// Attend says that someone waits for the session until leave is called, so that an Esc is worth looking for.
func (d *Dispatcher) Attend() (leave func()) { return d.hostWatch.attend() }

// Lookup returns a prompt's receipt.
func (d *Dispatcher) Lookup(id string) (domain.Receipt, error) {
	receipt, err := d.lookupRecent(id)
	if err == nil {
		return receipt, nil
	}
	entry, err := d.Recall(id)
	return domain.Receipt{ID: id, Status: entry.Status, Replies: entry.Replies, Unanswered: entry.Unanswered}, err
}

func (d *Dispatcher) lookupRecent(id string) (domain.Receipt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.Lookup(id)
}

// closedError says why a prompt of the history can be neither answered nor awaited here.
type closedError struct {
	status domain.Status
	cause  string
}

func (e *closedError) Error() string { return e.cause }

// restore brings a prompt back into the ledger, if only the history has it.
func (d *Dispatcher) restore(id string) error {
	d.mu.Lock()
	recent := d.ledger.Has(id)
	d.mu.Unlock()
	if recent {
		return nil
	}
	entry, err := d.Recall(id)
	switch {
	case err != nil:
		return err
	case entry.Status == domain.StatusNotSent:
		return &closedError{entry.Status, entry.Unanswered}
	case entry.Instance != d.Instance && entry.ExpectsReply && entry.Status != domain.StatusAnswered && entry.Unanswered == "":
		return &closedError{entry.Status, causeOtherServer}
	}
	d.change(func() { d.ledger.Restore(entry) })
	return nil
}

// follow passes a follower what is known of its prompt, and then each update, until stop is called.
func (d *Dispatcher) follow(f *follower) (stop func(), err error) {
	var release func()
	d.change(func() {
		var known []domain.Update
		known, release, err = d.ledger.Hold(f.promptID)
		if err == nil {
			d.events.enqueue(queued{joiner: f, known: known, activity: d.ledger.Activity()})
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

// Await waits for a prompt's final reply, and passes each update on the way to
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
	case err == nil:
		return last, nil
	case last.Error == causeStopped && d.isStopping():
		return last, domain.ErrStopping
	case !errors.Is(err, context.DeadlineExceeded):
		return last, err
	case d.NoModel:
		return last, errors.New(causeNoModel)
	}

	var note string
	d.change(func() { note, last.Activity = d.ledger.PendingNote(id), d.ledger.Activity() })
	if note != "" {
		last = domain.Update{Kind: domain.UpdateReply, PromptID: id, Status: last.Status, Text: note, Final: true, Provisional: true}
		progress(last)
		return last, nil
	}
	waited := min(timeout, time.Since(began))
	if waited > time.Second {
		waited = waited.Round(100 * time.Millisecond)
	}
	return last, fmt.Errorf("no answer after %v. %s", waited.Round(time.Millisecond), likelyCause(last, d.inbox != nil))
}

// waitFor passes a prompt's updates to enough until it returns true, and returns
// the last one, with the latest status. What is already known is passed even if ctx has ended.
func (d *Dispatcher) waitFor(ctx context.Context, id string, enough func(domain.Update) bool) (last domain.Update, err error) {
	updates := newMailbox()
	stop, err := d.follow(&follower{promptID: id, wantsActivity: true, receive: updates.put})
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

// Stop tells every prompt that is still open that no answer will come. It is called once, before life ends.
func (d *Dispatcher) Stop() {
	d.change(func() {
		close(d.stopping)
		d.hostWatch.stop()
	})
	d.pendingWrites.Wait()
	d.change(func() {
		d.ledger.GiveUpAll(causeStopped)
		if d.inbox != nil {
			for _, id := range d.inbox.queuedIDs() {
				d.ledger.GiveUp(id, causeNotFetched)
			}
		}
	})
}

func (d *Dispatcher) isStopping() bool {
	select {
	case <-d.stopping:
		return true
	default:
		return false
	}
}
