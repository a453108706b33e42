// Package approvals lets the holder of the approving key answer Claude Code's permission dialogs, and a
// prompt's sender the questions that Claude asks in its turn.
// Requests and verdicts travel only as hook calls over the session's own stdio. The terminal's
// dialog stays, and a request that ends in any other way than by a verdict decides nothing.
package approvals

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// maxRequests is how many can wait. Any more are left to the terminal.
const maxRequests = 64

var errOver = fmt.Errorf("%w: this request was answered already, here or in the terminal, or its turn has ended", domain.ErrOver)

// request is one open dialog.
type request struct {
	domain.Approval

	event turns.Event
	asked time.Time
	// call ends when the host cancels the hook.
	call context.Context
	// outcome gets the decision, or is closed for none. Whoever removes the request from the desk does that.
	outcome chan *domain.Decision
	// dialogSeen is set once the host has reported a dialog. The desk's mutex guards it.
	dialogSeen bool
}

// Desk holds the open requests. It is safe for concurrent use.
type Desk struct {
	// TakesPermissions is set under --approvals. Without it the desk gets only senders' questions.
	TakesPermissions bool

	life      context.Context
	log       *zap.Logger
	hostState func(context.Context) domain.ActivityState

	mu        sync.Mutex
	requests  []*request // oldest first
	lastCheck time.Time
}

// Open lists the request in a PermissionRequest event. wait blocks until it is over, and returns
// the decision, which is nil if there was none. call is the hook's context.
func (d *Desk) Open(call context.Context, event turns.Event, approval domain.Approval) (wait func() *domain.Decision) {
	approval.ID = ids.New()
	r := &request{Approval: approval, event: event, asked: time.Now(), call: call, outcome: make(chan *domain.Decision, 1)}
	// Nobody may be asked to allow what they cannot see.
	readable := r.Tool != "" && jsontext.Value(r.Input).Kind() == '{' && jsontext.Value(r.Input).IsValid(jsontext.AllowInvalidUTF8(true))
	if !readable || !d.add(r) {
		d.log.Warn("approval left to the terminal", zap.String("tool", r.Tool), zap.Bool("inputReadable", readable))
		return func() *domain.Decision { return nil }
	}
	d.log.Info("approval requested", zap.String("approval", r.ID), zap.String("tool", r.Tool))
	return func() *domain.Decision {
		defer context.AfterFunc(call, func() { d.end("the terminal answered, the turn was stopped, or the hook timed out", r.is) })()
		defer context.AfterFunc(d.life, func() { d.end("the server is stopping", r.is) })()
		return <-r.outcome
	}
}

func (r *request) is(other *request) bool { return r == other }

func (d *Desk) add(r *request) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.requests) == maxRequests {
		return false
	}
	d.requests = append(d.requests, r)
	return true
}

// Notice ends the requests that a later event shows to be over. input is that of the event's tool.
func (d *Desk) Notice(event turns.Event, input []byte) {
	switch {
	case event.Kind.EndsTurn():
		d.end("the turn ended", func(r *request) bool { return r.event.Agent == event.Agent })
	case event.Kind == turns.ToolEnded:
		// Calls of one tool run side by side, so the input tells which has ended. A dialog's own answers change it.
		open := d.list()
		i := slices.IndexFunc(open, func(r *request) bool {
			return r.event.Agent == event.Agent && r.Tool == event.Tool && (needsUser(r.Tool) || sameJSON(jsontext.Value(r.Input), input))
		})
		if i >= 0 {
			d.end("the terminal allowed it", open[i].is)
		}
	}
}

// IsAsking reports whether a request is open for the event's agent and tool.
func (d *Desk) IsAsking(event turns.Event) bool {
	return slices.ContainsFunc(d.list(), func(r *request) bool { return r.event.Agent == event.Agent && r.Tool == event.Tool })
}

func sameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	lenient := jsontext.AllowInvalidUTF8(true)
	return a.Canonicalize(lenient) == nil && b.Canonicalize(lenient) == nil && bytes.Equal(a, b)
}

// end closes the requests that are over, with no verdict.
func (d *Desk) end(cause string, over func(*request) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.requests = slices.DeleteFunc(d.requests, func(r *request) bool {
		if !over(r) {
			return false
		}
		close(r.outcome)
		d.log.Info("approval ended with no verdict", zap.String("approval", r.ID), zap.String("tool", r.Tool), zap.String("cause", cause))
		return true
	})
}

func (d *Desk) list() []*request {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.requests)
}

// List returns the open requests, oldest first.
func (d *Desk) List(ctx context.Context) (open []domain.Approval) {
	if d.checkIsDue() {
		d.checkTerminal(ctx)
	}
	for _, r := range d.list() {
		open = append(open, r.Approval)
	}
	return open
}

// Decide hands a verdict to its request's hook. It fails with [domain.ErrOver] if the request is no longer open.
func (d *Desk) Decide(ctx context.Context, by domain.Sender, id string, verdict domain.Verdict) error {
	// The host ignores a verdict that comes second, and a "deny" must not seem to have stopped a running command.
	d.checkTerminal(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	i := slices.IndexFunc(d.requests, func(r *request) bool { return r.ID == id })
	if i < 0 || d.requests[i].call.Err() != nil {
		return errOver
	}
	r := d.requests[i]
	decision, err := decisionOf(verdict, r.Approval)
	if err != nil {
		return err
	}
	d.requests = slices.Delete(d.requests, i, i+1)
	r.outcome <- decision
	d.log.Info("approval decided", zap.String("approval", id), zap.String("tool", r.Tool), zap.String("behavior", verdict.Behavior),
		zap.Bool("remembered", verdict.Remember), logfield.Optional("origin", by.Origin))
	return nil
}

// Answer answers the question that is open in a prompt's own turn, and no other dialog. It fails with [domain.ErrNotNow] if there is none.
func (d *Desk) Answer(ctx context.Context, by domain.Sender, promptID string, answers map[string]string) error {
	err := errOver
	for _, r := range d.list() {
		if r.PromptID == promptID {
			err = d.Decide(ctx, by, r.ID, domain.Verdict{Behavior: "allow", Answers: answers})
			break
		}
	}
	if errors.Is(err, domain.ErrOver) {
		return fmt.Errorf("%w: no question is open for this prompt; the terminal may have answered it", domain.ErrNotNow)
	}
	return err
}

// Interrupt denies each open request for which halts reports true, and so ends its turn.
func (d *Desk) Interrupt(ctx context.Context, halts func(turns.Event) bool) {
	d.checkTerminal(ctx) // as in Decide
	d.mu.Lock()
	defer d.mu.Unlock()
	d.requests = slices.DeleteFunc(d.requests, func(r *request) bool {
		if r.call.Err() != nil || !halts(r.event) {
			return false
		}
		r.outcome <- &domain.Decision{Interrupt: true}
		d.log.Info("approval denied by a stop", zap.String("approval", r.ID), zap.String("tool", r.Tool))
		return true
	})
}

// Module provides the [Desk].
var Module = fx.Provide(newDesk)

// Options configure the module.
type Options struct {
	Enabled bool
	// HostState, if set, asks the host what it is doing.
	HostState func(context.Context) domain.ActivityState
	Log       *zap.Logger
}

func newDesk(life *wiring.Lifetime, options Options) *Desk {
	return &Desk{TakesPermissions: options.Enabled, life: life, log: options.Log, hostState: options.HostState}
}
