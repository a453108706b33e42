package domain

import (
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/turns"
)

// StopState says what became of a request to stop a prompt.
type StopState string

// The states. But for the first, only the prompt's becoming unanswered shows that the request was carried.
const (
	// StopWithdrawn means that the prompt has left the inbox, and never arrives.
	StopWithdrawn StopState = "withdrawn"
	// StopStopping means that the next hook keeps the prompt from the model, or ends its turn.
	StopStopping StopState = "stopping"
	// StopTelling means that the turn holds more than this prompt. It goes on, and the next hook tells the model.
	StopTelling StopState = "telling"
)

const causeDequeued = "it was stopped on request, and withdrawn before the model got it"

// Order is what a hook must pass to the host, to carry a stop. The zero value is nothing.
type Order struct {
	// Block keeps the submitted prompt from the model.
	Block bool
	// Halt ends the turn, and denies any tool that has not begun.
	Halt bool
	// Withdrawn lists the prompts that the model must be told to drop.
	Withdrawn []string
}

// Stop asks for an end of the work on a prompt. dequeue takes it out of the inbox, and reports
// whether it was there. With nothing left to stop, the error is [ErrOver].
func (l *Ledger) Stop(id string, dequeue func(id string) bool) (StopState, error) {
	r := l.byID[id]
	switch {
	case r == nil:
		return "", unknownPrompt(id)
	case r.Status == StatusAnswered:
		return "", fmt.Errorf("%w: the prompt has been answered", ErrOver)
	case r.Unanswered != "":
		return "", fmt.Errorf("%w: %s", ErrOver, r.Unanswered)
	case dequeue(id):
		l.GiveUp(id, causeDequeued)
		return StopWithdrawn, nil
	}
	r.stopWanted = !r.over
	if r.Status != StatusSeen && !r.over {
		return StopStopping, nil
	}
	stopping, outcomes := l.turns.Stop(id)
	l.applyOutcomes(outcomes)
	switch stopping {
	case turns.Halting:
		return StopStopping, nil
	case turns.Telling:
		return StopTelling, nil
	}
	return "", fmt.Errorf("%w, as far as the hooks tell: no running turn or background work is this prompt's", ErrOver)
}
