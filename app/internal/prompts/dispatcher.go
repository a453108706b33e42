// Package prompts takes a prompt from its draft to the sink, keeps its receipt,
// and publishes all that happens to it as one stream of events.
package prompts

import (
	"context"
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
	keys       storedKeys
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
	knownByKey  []domain.HistoryEntry
	clears      int
}

// NewDispatcher returns a dispatcher whose waits end with life.
func NewDispatcher(life context.Context, options Options) *Dispatcher {
	d := &Dispatcher{
		Options: options, life: life, textBudget: budget.New("unfinished text"), stopping: make(chan struct{}),
		ledger: domain.NewLedger(nil), unannounced: map[string]*domain.HistoryEntry{},
	}
	d.keys = storedKeys{d.Keys, d.Instance, d.Log}
	if d.Sink == nil {
		d.inbox = newInbox(d.keys)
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

// Hook applies what a Claude Code hook reported, where that hook can tell the host nothing.
func (d *Dispatcher) Hook(event domain.HookEvent) { d.applyHook(event, d.ledger.Hook) }

// Steer is like [Dispatcher.Hook] for a hook whose output the host obeys. The caller must pass the order on.
func (d *Dispatcher) Steer(event domain.HookEvent, use domain.ToolUse) (order domain.Order) {
	d.applyHook(event, func(event domain.HookEvent) { order = d.ledger.Steer(event, use) })
	return order
}

func (d *Dispatcher) applyHook(event domain.HookEvent, apply func(domain.HookEvent)) {
	d.change(func() {
		event.At = time.Now()
		apply(event)
		if d.HostState == nil {
			d.ledger.HostState(domain.ActivityUnknown, event.At)
		}
		d.hostWatch.schedule(event.Stopped || event.Name == "Interrupt")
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
			for _, id := range d.inbox.abandon() {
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
