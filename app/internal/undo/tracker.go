// Package undo reads the project's files around each step of a prompt. From that it gives the prompt its
// true diff, and keeps the copies with which its changes can be taken back, and brought back again.
package undo

import (
	"sync"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/envfiles"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Module provides the [Tracker].
var Module = fx.Provide(newTracker)

// Options configure the module.
type Options struct {
	Dir     string
	Project ports.Project
	Copies  ports.Copies
	// CopyBytes bounds the copies of all prompts together.
	CopyBytes int64
	Log       *zap.Logger
}

const (
	// hookDelay allows for the time from a tool's end to its hook. A change that close to a step's start counts as the step's.
	hookDelay = 100 * time.Millisecond
	// mostWatches bounds the steps that are watched at once.
	mostWatches = 32
)

// Tracker is safe for concurrent use.
type Tracker struct {
	Options
	dispatcher *prompts.Dispatcher

	watchesMu sync.Mutex
	watches   map[string]*watch // by the tool's use

	// mu guards the rest. An undo holds it throughout, and a turn's first hook waits for it, so the two never overlap.
	mu      sync.Mutex
	records []*record // the latest last
	// untold has the prompts whose undo or redo the model has yet to hear of. It is nil until the stored lists have been read.
	untold   map[string]changes.List
	envFiles envfiles.Reader
}

// watch is one of a prompt's steps that may change files.
type watch struct {
	ports.Watch
	promptID  string
	began     turns.Event
	isCommand bool
	since     time.Time
}

func newTracker(options Options, dispatcher *prompts.Dispatcher) *Tracker {
	return &Tracker{Options: options, dispatcher: dispatcher, watches: map[string]*watch{}}
}

// Before takes a hook's event before the dispatcher does, so that a step's changes are recorded before its end.
func (t *Tracker) Before(event turns.Event, use ledger.ToolUse) {
	var began time.Time
	if use.Took > 0 {
		began = time.Now().Add(-use.Took - hookDelay)
	}
	switch event.Kind {
	case turns.ToolEnded:
		for _, w := range t.take(func(w *watch) bool { return w.began.ToolUse == event.ToolUse }) {
			// An edit that failed has changed nothing, whatever else has.
			if step := w.End(began); (w.isCommand || !event.ToolFailed) && t.dispatcher.StepOwner(event.ToolUse) != "" {
				t.record(w, step)
			}
		}
	case turns.Asked:
		t.watchesMu.Lock()
		defer t.watchesMu.Unlock()
		for _, w := range t.watches {
			if w.began.Agent == event.Agent && w.began.Tool == event.Tool {
				w.Follow()
			}
		}
	}
}

// After takes the event once the dispatcher has, and adds to its order what the model must hear of an undo.
func (t *Tracker) After(event turns.Event, use ledger.ToolUse, order turns.Order) turns.Order {
	t.endAbandoned()
	if event.Kind == turns.Prompted || event.Kind == turns.ToolBegan && !use.IsStep { // that may be a call of the inbox
		t.Project.Prepare()
	}
	if event.Kind == turns.ToolBegan && (event.IsCommand || use.File != "") {
		t.begin(event, use)
	}
	// Under the inbox, the next prompt comes as a tool's result.
	if event.Agent == "" && !order.Block && !order.Halt && (event.Kind.IsSubmission() || event.Kind == turns.ToolEnded && !event.ToolFailed) {
		order.Undone, order.Redone = t.takeNews()
	}
	return order
}

func (t *Tracker) begin(event turns.Event, use ledger.ToolUse) {
	w := &watch{promptID: t.dispatcher.StepOwner(event.ToolUse), began: event, isCommand: event.IsCommand, since: time.Now()}
	t.watchesMu.Lock()
	isFull, isRepeat := len(t.watches) >= mostWatches, t.watches[event.ToolUse] != nil
	t.watchesMu.Unlock()
	switch {
	case w.promptID == "" || isRepeat:
		return
	case isFull:
		t.dispatcher.AddWork(w.promptID, domain.WorkChange{Incomplete: changes.TooMuch})
		return
	case w.isCommand:
		w.Watch = t.Project.WatchAll()
	default:
		w.Watch = t.Project.WatchFile(use.File)
	}
	t.watchesMu.Lock()
	defer t.watchesMu.Unlock()
	t.watches[event.ToolUse] = w
}

// take removes some of the watches, and returns them.
func (t *Tracker) take(wanted func(*watch) bool) (taken []*watch) {
	t.watchesMu.Lock()
	defer t.watchesMu.Unlock()
	for toolUse, w := range t.watches {
		if wanted(w) {
			taken = append(taken, w)
			delete(t.watches, toolUse)
		}
	}
	return taken
}

// endAbandoned ends the watches of steps that are over with no closing hook. What changed meanwhile may be anyone's work.
func (t *Tracker) endAbandoned() {
	for _, w := range t.take(func(w *watch) bool { return t.dispatcher.StepOwner(w.began.ToolUse) == "" }) {
		if len(w.End(time.Time{}).Changes) > 0 {
			t.dispatcher.AddWork(w.promptID, domain.WorkChange{Incomplete: changes.NeverEnded})
		}
	}
}

// Preview returns the diff that a write would make of a file that is there, or "".
func (t *Tracker) Preview(write domain.FileWrite) string {
	found := t.Project.Peek(write.Path)
	if found.Before.Content == nil {
		return ""
	}
	// Nothing is masked, since whoever allows a write must see all that it does.
	return changes.Diff(found.Path, found.Before, changes.File([]byte(write.Content), found.Before.Mode), nil).Text
}
