// Package prompts takes a prompt from its draft to the sink, keeps its receipt,
// and publishes all that happens to it as one stream of events.
package prompts

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Causes of a wait's end, worded for the sender.
const (
	causeNoModel     = "no answer will come: this is a debug server (serve), which prints prompts and has no model"
	causeOtherServer = "the prompt went to another session that runs in this folder; wait for its answer there"
)

// Recorder keeps the history of the prompts.
//
// After a crash, a prompt that is stored as queued counts as not sent, and its sender may send it again. So the
// history must have that a prompt is queued before its sender is told, and that it has left before the host gets it.
type Recorder interface {
	// Find returns a prompt that the ledger no longer has, or that an earlier run took.
	Find(id string) (domain.HistoryEntry, error)
	// MarkPending records that a queued prompt is about to be pushed.
	MarkPending(id string)
	// Sync waits until all that has been recorded is stored, unless the store fails or stalls.
	Sync()
}

// Options configure a [Dispatcher].
type Options struct {
	// Instance names this run of the server.
	Instance string
	// Sink takes the prompts. If it is nil they wait in the inbox.
	Sink  ports.PromptSink
	Store ports.AttachmentStore
	// Recordings adds transcripts and pictures to audio and video files.
	Recordings *recordings.Reader
	Recorder   Recorder
	// History, if set, makes idempotency keys outlast this run.
	History ports.History
	// HostState, if set, asks the host what it is doing.
	HostState func(context.Context) domain.ActivityState
	// Hooks and WhyNotTaken are as in [ledger.Options].
	Hooks       bool
	WhyNotTaken func() string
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
	keys       idempotencyKeys
	events     eventStream
	loggedWay  domain.Way
	// Asking the host for its state starts a process, so that is done only while someone cares. attendees counts
	// those who wait for the session, and glanced is set if its activity was read since the host was last asked.
	attendees atomic.Int32
	glanced   atomic.Bool
	// stopping is closed by Stop. background grows only before that, under mu.
	stopping   chan struct{}
	background sync.WaitGroup
	// pushing ends the pushes from the queue, when the server stops.
	pushing   context.Context
	endPushes context.CancelCauseFunc

	mu     sync.Mutex
	ledger *ledger.Ledger
	// timer brings the ledger's next tick, which is due at nextTick. An idle session has none.
	timer    *time.Timer
	nextTick time.Time
	// changed, if not nil, is closed at the next change.
	changed chan struct{}
	// unannounced holds the entries of prompts that are being sent, until their first event carries them.
	unannounced map[string]*domain.HistoryEntry
	// heldFiles has the files of the prompts that the model may still need, which no clearing removes meanwhile.
	heldFiles  map[string][]*Attachment
	lastAt     time.Time
	knownByKey []domain.HistoryEntry
	clears     int
}

// NewDispatcher returns a dispatcher whose waits end with life.
func NewDispatcher(life context.Context, options Options) *Dispatcher {
	d := &Dispatcher{
		Options: options, life: life, textBudget: budget.New("unfinished text"), stopping: make(chan struct{}),
		unannounced: map[string]*domain.HistoryEntry{}, heldFiles: map[string][]*Attachment{},
	}
	d.pushing, d.endPushes = context.WithCancelCause(life)
	d.keys = idempotencyKeys{d.History, d.Instance, d.Log}
	d.ledger = ledger.New(ledger.Options{
		Inbox: d.isInbox(), Hooks: d.Hooks, CanAskHost: d.HostState != nil, WhyNotTaken: d.WhyNotTaken, SaveIdempotencyKey: d.keys.save, Observe: d.enqueue,
	})
	d.Observe(d.logEvent)
	return d
}

func (d *Dispatcher) isInbox() bool { return d.Sink == nil }

// Observe adds an observer for good.
func (d *Dispatcher) Observe(observer wiring.Observer) { d.events.observe(observer) }

// enqueue gets the ledger's events, under the lock.
func (d *Dispatcher) enqueue(event domain.PromptEvent) {
	if entry := d.unannounced[event.PromptID]; entry != nil {
		delete(d.unannounced, entry.ID)
		if !event.Withdrawn {
			entry.At, entry.Hooks = d.nextTime(), d.ledger.Delivery().Hooks
			event.Prompt = entry
		}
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

// logEvent logs an event. The delivery logs a prompt's first statuses itself, since it knows the sender.
func (d *Dispatcher) logEvent(event domain.PromptEvent) {
	prompt := zap.String("prompt", event.PromptID)
	switch {
	case event.Kind == domain.UpdateActivity:
		d.Log.Debug("activity", zap.String("state", string(event.Activity.State)), zap.String("tool", event.Activity.Tool))
	case event.Kind == domain.UpdateDelivery:
		d.logWay()
	case event.Kind == domain.UpdateStanding && event.Waiting != "":
		d.Log.Debug("prompt waits", prompt, zap.Int("position", event.Position), zap.String("cause", event.Waiting))
	case event.Withdrawn && event.Status == domain.StatusNotSent:
		d.Log.Info("prompt not sent", prompt, zap.String("status", string(event.Status)), zap.String("cause", event.Error))
	case event.Kind == domain.UpdateStep:
		d.Log.Debug("step", prompt, zap.String("tool", event.Step.Tool), zap.String("state", string(event.Step.State)))
	case event.Kind == domain.UpdateReply:
		d.Log.Info("reply recorded", prompt, zap.Bool("final", event.Final), zap.Int("bytes", len(event.Text)), d.contentField(event.Text))
	case event.Kind == domain.UpdateUnanswered && !event.Withdrawn && !event.Transient && event.Status != domain.StatusAnswered:
		d.Log.Info("prompt unanswered", prompt, zap.String("cause", event.Error))
	case event.Evidence != "":
		d.Log.Info("prompt "+string(event.Status), prompt, zap.String("status", string(event.Status)), zap.String("evidence", event.Evidence))
	}
}

// logWay is called by one goroutine at a time, as observers are.
func (d *Dispatcher) logWay() {
	if delivery := d.Delivery(); delivery.Way != d.loggedWay && delivery.Way != domain.WayUnknown && delivery.Way != domain.WayInbox {
		d.loggedWay = delivery.Way
		d.Log.Info("way of delivery", zap.String("way", string(delivery.Way)), logfield.Optional("cause", delivery.Cause))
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

// Hook applies what a Claude Code hook reported. The caller must pass the order on to the host.
func (d *Dispatcher) Hook(event turns.Event, use ledger.ToolUse) (order turns.Order) {
	d.change(func() {
		event.At = time.Now()
		order = d.ledger.Apply(event, use)
	})
	return order
}

// NoteHooks records that the session has hooks.
func (d *Dispatcher) NoteHooks() { d.change(d.ledger.NoteHooks) }

// Delivery returns how prompts get to the model.
func (d *Dispatcher) Delivery() domain.Delivery {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.Delivery()
}

// Standing returns where a prompt stands just now.
func (d *Dispatcher) Standing(id string) domain.Standing {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.Standing(id)
}

// WorkingTab returns the browser tab that sent the prompt which Claude works on, if one did.
func (d *Dispatcher) WorkingTab() domain.Tab {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.WorkingTab()
}

// Activity returns what Claude is doing. It also has the host's state checked at the next poll.
func (d *Dispatcher) Activity() domain.Activity {
	d.glanced.Store(true)
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.Activity()
}

// Attend says that someone waits for the session, until leave is called. The host is polled meanwhile, which reveals an Esc.
func (d *Dispatcher) Attend() (leave func()) {
	d.attendees.Add(1)
	return func() { d.attendees.Add(-1) }
}

// Stop tells every prompt that is still open that no answer will come. It is called once, before life ends.
func (d *Dispatcher) Stop() {
	d.change(func() { close(d.stopping) })
	d.endPushes(domain.ErrStopping)
	d.background.Wait()
	d.change(d.ledger.Close)
}

func (d *Dispatcher) isStopping() bool {
	select {
	case <-d.stopping:
		return true
	default:
		return false
	}
}
