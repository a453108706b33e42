package ledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

const (
	causeStoppedUntaken = "it was stopped on request, and Claude Code never took it; should it turn up, it is blocked"
	causeStoppedBlind   = "a stop was asked for, but this session has no hooks, so it cannot be stopped, and Claude may still act on it"
)

// Stop asks for an end of the work on a prompt. With nothing left to stop, the error is [domain.ErrOver].
func (l *Ledger) Stop(id string, now time.Time) (domain.StopResult, error) {
	r := l.byID[id]
	switch {
	case r == nil:
		return domain.StopResult{}, unknownPrompt(id)
	case r.isTaken() || r.over:
		return l.stopWork(r, now)
	case r.Unanswered != "":
		return domain.StopResult{}, fmt.Errorf("%w: %s", domain.ErrOver, r.Unanswered)
	}
	r.stopWanted = true
	if r.ticket.isStillOurs() {
		l.saveKey(r, domain.StatusWritten) // so that a retry does not bring it back
		l.dropFromQueue(r, domain.CauseWithdrawn)
		return domain.StopResult{State: domain.StopWithdrawn}, nil
	}
	if r.ticket == nil || r.ticket.place == left { // it needs a clock, so that the stop ends
		r.ticket = &ticket{place: handedOver, way: domain.WayChannel, sent: true, pushed: true}
		l.queue.handedOver = append(l.queue.handedOver, r)
	}
	return domain.StopResult{State: domain.StopStopping}, nil
}

// stopWork stops a prompt that the model has.
func (l *Ledger) stopWork(r *record, now time.Time) (domain.StopResult, error) {
	working := l.turns.Working()
	stopping, outcomes := l.turns.Stop(r.ID)
	l.applyOutcomes(outcomes)
	r.stopWanted = stopping != turns.NothingToStop
	switch {
	case stopping == turns.Telling:
		return domain.StopResult{State: domain.StopTelling}, nil
	case stopping == turns.Halting && slices.Contains(working, r.ID):
		others := slices.DeleteFunc(working, func(id string) bool { return id == r.ID })
		return domain.StopResult{State: domain.StopStopping, AtOnce: l.relay.isConnected(now), Also: others}, nil
	case stopping == turns.Halting:
		return domain.StopResult{State: domain.StopStopping}, nil
	case r.Status == domain.StatusAnswered:
		return domain.StopResult{}, fmt.Errorf("%w: the prompt has been answered, and its turn has ended", domain.ErrOver)
	case r.Unanswered != "":
		return domain.StopResult{}, fmt.Errorf("%w: %s", domain.ErrOver, r.Unanswered)
	}
	return domain.StopResult{}, fmt.Errorf("%w, as far as the hooks tell: no running turn or background work is this prompt's", domain.ErrOver)
}
