package ledger

import (
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// Asking the host starts a process, so it is done only when something depends on the answer.
const (
	// turnPoll is how often the host is asked during a turn that has no events, in case its end was lost.
	turnPoll = 10 * time.Second
	// While a prompt waits for the host to fall idle, the pause between two questions grows from the first of these to the second.
	shortestPoll = 250 * time.Millisecond
	longestPoll  = 3 * time.Second
	// answerLifetime is how long the host's word that it is not idle holds.
	answerLifetime = longestPoll + 2*time.Second
	// decisionDelay is just past the time in which the host's answer would not be believed.
	decisionDelay = turns.QuietTime + 200*time.Millisecond
	// steadyTime outlasts the moment for which the host is idle between two turns.
	steadyTime = 250 * time.Millisecond
	// longestSilence ends a turn that has no events and holds the queue, where the host cannot say whether it still runs.
	longestSilence = 30 * time.Minute
)

// hostReports is what the host has answered when it was asked for its state.
type hostReports struct {
	state domain.ActivityState
	// asked is when that question was put, and skipped when one was last left out, since nobody watched.
	asked, skipped time.Time
	asking         bool
}

// HostState takes the host's own report of its state, which was asked for at the given time.
func (l *Ledger) HostState(state domain.ActivityState, asked time.Time) {
	l.host = hostReports{state: state, asked: asked}
	if l.options.Hooks {
		l.applyOutcomes(l.turns.HostState(state, asked))
	}
}

// hostState returns what the host itself says that it is doing. current is false if it must be asked first.
func (l *Ledger) hostState(now time.Time) (state domain.ActivityState, current bool) {
	h := l.host
	switch {
	case l.relay.isConnected(now):
		return l.relay.State, true
	case !l.options.CanAskHost:
		return domain.ActivityUnknown, true
	case h.asked.Before(l.turns.LastEvent()):
		return domain.ActivityUnknown, false
	case h.state == domain.ActivityIdle:
		return h.state, true
	// Background work alone makes the host answer that it is busy, and must hold nothing up.
	case h.state == domain.ActivityWaiting, h.state == domain.ActivityWorking && !l.turns.InBackground():
		return h.state, now.Sub(h.asked) < answerLifetime
	}
	return domain.ActivityUnknown, true
}

// hostHold returns why the session is not free to begin a turn, or "" if it is.
func (l *Ledger) hostHold(now time.Time) string {
	state, current := l.hostState(now)
	switch {
	case current && state == domain.ActivityWaiting, l.turns.InTurn() && l.activity.State == domain.ActivityWaiting:
		return waitDialog
	case l.turns.InTurn(), !current, state == domain.ActivityWorking:
		return waitBusy
	case !l.turns.MayBeginTurn():
		return ""
	// If the host cannot say that it has stayed idle, a quiet moment must do.
	case state == domain.ActivityUnknown && !now.Before(l.turns.LastEvent().Add(decisionDelay)):
		return ""
	}
	return waitBusy
}

// followHost brings the turns in line with the host's own state, which makes up for lost events.
func (l *Ledger) followHost(tasks *Tasks, now time.Time, isWatched func() bool) {
	lastEvent := l.turns.LastEvent()
	switch {
	case !l.options.Hooks:
	case l.relay.isConnected(now):
		l.followRelay(tasks, now)
	case !l.options.CanAskHost:
		if l.turns.Undecided() {
			l.applyOutcomes(l.turns.HostState(domain.ActivityUnknown, now))
		}
	case l.turns.Undecided() && l.host.asked.Before(lastEvent.Add(turns.QuietTime)):
		l.askAt(tasks, lastEvent.Add(decisionDelay), now)
	case l.turns.Undecided() || l.turns.InTurn() || l.activity.State == domain.ActivityWaiting:
		if !tasks.due(latest(lastEvent, l.host.asked, l.host.skipped).Add(turnPoll), now) {
			break
		}
		if l.turns.Undecided() || !l.queue.isEmpty() || isWatched() {
			l.askAt(tasks, now, now)
		} else {
			l.host.skipped = now
			tasks.due(now.Add(turnPoll), now)
		}
	}
	state, current := l.hostState(now)
	cannotSay := current && state == domain.ActivityUnknown
	if cannotSay && l.turns.InTurn() && !l.queue.isEmpty() && tasks.due(lastEvent.Add(longestSilence), now) {
		l.applyOutcomes(l.turns.HostState(domain.ActivityIdle, now))
	}
}

// askIfQueueWaits finds out when the host falls idle, if a prompt waits only for that.
func (l *Ledger) askIfQueueWaits(tasks *Tasks, now time.Time) {
	q, lastEvent := &l.queue, l.turns.LastEvent()
	waits := len(q.handedOver) > 0 || len(q.waiting) > 0 && l.isNext(q.waiting[0], now)
	if !waits || l.turns.InTurn() || l.hostHold(now) == "" {
		return
	}
	tasks.due(lastEvent.Add(decisionDelay), now)
	if _, current := l.hostState(now); !current {
		l.askAt(tasks, now, now)
	} else if l.canAsk(now) {
		l.askAt(tasks, l.host.asked.Add(min(max(l.host.asked.Sub(lastEvent)/4, shortestPoll), longestPoll)), now)
	}
}

// confirmIdle reports whether the host has said, just before a deadline, that it is still idle. No hook tells of a dialog that the user opens.
func (l *Ledger) confirmIdle(tasks *Tasks, deadline, now time.Time) bool {
	from := deadline.Add(-2 * shortestPoll)
	if !l.options.Hooks || !l.canAsk(now) || !l.host.asked.Before(from) {
		return true
	}
	l.askAt(tasks, from, now)
	return false
}

func (l *Ledger) canAsk(now time.Time) bool { return l.options.CanAskHost && !l.relay.isConnected(now) }

func (l *Ledger) askAt(tasks *Tasks, at, now time.Time) {
	if !l.host.asking && tasks.due(at, now) {
		l.host.asking, tasks.AskHost = true, true
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
