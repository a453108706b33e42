package ledger

import (
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// relayGrace is how long the relay may take between two calls before it counts as gone.
const relayGrace = 10 * time.Second

const causeBlocked = "a hook or a plugin of Claude Code's blocked the prompt; its terminal says why"

// RelayReport is what the relay says with each of its calls.
type RelayReport struct {
	// Run changes when the relay is loaded anew, and Number counts its calls. They can overtake each other.
	Run    string
	Number int
	// At is when the relay made the call. The user's tool hooks run before it arrives, and may be slow.
	At time.Time
	RelayState
	Outcomes []RelayOutcome
}

// RelayState is the session as the relay sees it.
type RelayState struct {
	// State is idle if only background work runs.
	State domain.ActivityState
	// Refusing is set from an Esc until the user has typed. The host takes nothing from a plugin in that time.
	Refusing bool
	// Commands counts the slash commands that the user has typed.
	Commands int
}

// RelayOutcome is what became of one of the relay's orders, unless it was a submission that went well.
type RelayOutcome struct {
	Kind OutcomeKind
	// ID is the prompt's or, for [Aborted], the turn's.
	ID string
	// Cause comes with [Forbidden].
	Cause string
}

// OutcomeKind is the kind of a [RelayOutcome].
type OutcomeKind string

// The kinds.
const (
	// Postponed means that the session was not free to take the prompt.
	Postponed OutcomeKind = "postponed"
	// Forbidden means that an organisation would refuse a channel here, so the relay stands down.
	Forbidden OutcomeKind = "forbidden"
	// Blocked means that a hook or another plugin kept the prompt from the model.
	Blocked OutcomeKind = "blocked"
	// Pushed means that the prompt's push turned up. The relay lets only one of the two copies through.
	Pushed OutcomeKind = "pushed"
	// Aborted means that the turn has been ended.
	Aborted OutcomeKind = "aborted"
)

// RelayOrder is what the relay must do: submit a prompt, or end a turn. The zero value is nothing.
type RelayOrder struct {
	Submit *Parcel
	Abort  string
}

type relay struct {
	RelayState
	run    string
	number int
	// reported is when State was last true, and since when it last changed.
	reported, since time.Time
	// stateApplied is set once the turns have been brought in line with State. wantsReport asks for it anew.
	stateApplied, wantsReport bool
	openCalls                 int
	lastCall                  time.Time
}

func (r *relay) isConnected(now time.Time) bool {
	return r.openCalls > 0 || now.Before(r.lastCall.Add(relayGrace))
}

// BeginRelayCall takes the report that a call of the relay's comes with. The call must end with [Ledger.EndRelayCall].
func (l *Ledger) BeginRelayCall(report RelayReport, now time.Time) {
	r := &l.relay
	r.openCalls++
	if report.Run != r.run || report.Number > r.number {
		if report.State != r.State && r.run != "" {
			r.since, r.stateApplied = report.At, false
		}
		if report.Run == r.run && report.Commands != r.Commands {
			l.turns.UserTyped()
		}
		r.run, r.number, r.RelayState = report.Run, report.Number, report.RelayState
		r.reported, r.wantsReport = report.At, false
	}
	for _, outcome := range report.Outcomes {
		l.applyRelayOutcome(outcome, now)
	}
	if l.options.Hooks && !r.stateApplied && !r.reported.Before(l.believedFrom()) {
		r.stateApplied = true
		l.applyOutcomes(l.turns.HostState(r.State, r.reported))
	}
}

// RelayOrder returns what a call of the relay's is to answer. done is false while it should stay open.
func (l *Ledger) RelayOrder(call RelayReport) (order RelayOrder, done bool) {
	if call.Run != l.relay.run || call.Number != l.relay.number { // a later call has taken its place
		return order, true
	}
	if order.Abort = l.turns.Abort(); order.Abort != "" {
		return order, true
	}
	for _, r := range l.queue.handedOver {
		if t := r.ticket; t.way == domain.WayRelay && !t.sent {
			t.sent, t.relayed = true, true
			l.advance(r, domain.StatusWritten, "relay")
			return RelayOrder{Submit: new(t.Parcel)}, true
		}
	}
	return order, l.relay.wantsReport
}

// EndRelayCall records that a call has been answered or cancelled.
func (l *Ledger) EndRelayCall(now time.Time) {
	l.relay.openCalls, l.relay.lastCall = l.relay.openCalls-1, now
}

func (l *Ledger) applyRelayOutcome(outcome RelayOutcome, now time.Time) {
	if outcome.Kind == Aborted { // older hosts have no hook for this
		l.applyOutcomes(l.turns.Apply(turns.Event{Kind: turns.Interrupted, At: now, Turn: outcome.ID}).Outcomes)
		return
	}
	if outcome.Kind == Pushed {
		l.setWay(domain.WayChannel, "")
	}
	r := l.byID[outcome.ID]
	if r == nil || r.ticket == nil {
		return
	}
	t := r.ticket
	switch {
	case outcome.Kind == Pushed: // the hook has reported it, or is about to
		t.arrived = true
	case outcome.Kind == Blocked:
		l.queue.remove(r)
		l.GiveUp(r.ID, causeBlocked)
	case t.place != handedOver:
	case r.stopWanted:
		l.dropFromQueue(r, domain.CauseWithdrawn)
	case outcome.Kind == Forbidden && t.pushed: // only that push can still bring it
		l.setWay(domain.WayNone, causeNotTaken+outcome.Cause)
		t.way, t.relayed, t.refusal, t.idleSince = domain.WayChannel, false, outcome.Cause, now.Add(-pushPatience)
	case outcome.Kind == Forbidden:
		l.setWay(domain.WayUnknown, "")
		fallthrough
	default:
		t.relayed = false
		l.queue.move(r, waiting)
	}
}

// believedFrom returns the time from which the relay's state has held long enough to overrule the hooks.
func (l *Ledger) believedFrom() time.Time {
	return latest(l.relay.since.Add(steadyTime), l.turns.LastEvent().Add(turns.QuietTime))
}

// followRelay has the relay report again if its state and the hooks still disagree by then.
func (l *Ledger) followRelay(tasks *Tasks, now time.Time) {
	r := &l.relay
	if r.openCalls == 0 {
		tasks.due(r.lastCall.Add(relayGrace), now)
	}
	agree := r.State == l.activity.State && !l.turns.MayBeginTurn()
	if !agree && !r.stateApplied && tasks.due(l.believedFrom().Add(time.Millisecond), now) {
		r.wantsReport = true
	}
}
