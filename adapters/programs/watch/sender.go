package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// retryInterval is how often a session is looked for while lines are waiting for one.
const retryInterval = time.Second

// sender decides when the collected lines go out. One goroutine uses it at a time.
type sender struct {
	*Request
	collected *collector
	sent      sentEvents
	notBefore time.Time
	warned    string // the last warning, so that a lasting problem is told once
}

// sendUntil sends each batch when it is due. It returns once stop is closed, but never within a send.
func (s *sender) sendUntil(ctx context.Context, stop <-chan struct{}) {
	_, err := s.Destination.Connect(ctx)
	if err != nil {
		s.warnKept(err)
	}
	for {
		var due <-chan time.Time
		wait, hasLines := s.untilDue()
		if hasLines {
			due = time.After(wait)
		}
		select {
		case <-stop:
			return
		case <-s.collected.arrived:
		case <-due:
			s.sendIfDue(ctx)
		}
	}
}

// untilDue returns how long the batch must wait if no more lines come.
func (s *sender) untilDue() (wait time.Duration, hasLines bool) {
	earliest, latest, hasLines := s.collected.waiting()
	wait = min(time.Until(latest.Add(s.Quiet)), time.Until(earliest.Add(s.Every)))
	return max(wait, time.Until(s.notBefore)), hasLines
}

func (s *sender) sendIfDue(ctx context.Context) {
	wait, _ := s.untilDue()
	if wait > 0 {
		return // more lines have come meanwhile
	}
	err := s.send(ctx)
	switch {
	case err == nil:
		s.warned = ""
	case mayHaveArrived(err):
		s.Say("warning: %v", err)
	default:
		s.notBefore = time.Now().Add(retryInterval)
		s.warnKept(err)
	}
}

func (s *sender) warnKept(err error) {
	if err.Error() != s.warned {
		s.warned = err.Error()
		s.Say("warning: matching lines are kept, up to %s, until they can be sent: %v", units.Bytes(maxBatchBytes), err)
	}
}

// send sends what has been collected. If it certainly did not arrive, it stays collected.
func (s *sender) send(ctx context.Context) error {
	earliest, _, hasLines := s.collected.waiting()
	if !hasLines {
		return nil
	}
	session, err := s.Destination.Connect(ctx)
	if err != nil {
		return err
	}
	lines := s.takeNew()
	if lines.total == 0 {
		return nil
	}
	id, err := session.Send(ctx, s.prompt(lines))
	if err != nil && !mayHaveArrived(err) {
		s.collected.putBack(lines, earliest)
		return err
	}
	s.notBefore = time.Now().Add(s.Every)
	s.sayHeld()
	s.sent.remember(lines, time.Now())
	if err != nil {
		return fmt.Errorf("%s will not be sent again: %w", matches(lines.total), err)
	}
	receipt, err := session.Arrival(ctx, id, true)
	if err != nil {
		return fmt.Errorf("%s will not be sent again: %w", matches(lines.total), err)
	}
	s.Say("prompt %s, with %s, %s", id, matches(lines.total-lines.dropped), session.Describe(receipt))
	if lines.dropped > 0 {
		s.Say("warning: dropped %s from its middle, since a prompt holds %s", matches(lines.dropped), units.Bytes(maxBatchBytes))
	}
	return nil
}

// takeNew returns what has been collected, less what --again holds back.
func (s *sender) takeNew() *batch {
	lines := s.collected.take()
	s.sent.holdBack(lines, time.Now())
	return lines
}

func (s *sender) sayHeld() {
	if s.sent.held > 0 {
		s.Say("held back %s, already sent within %v", matches(s.sent.held), s.Again)
	}
}

func (s *sender) prompt(lines *batch) client.Prompt {
	description := `These lines are from a log that is being watched. "[N times]" counts repeats.`
	if s.Before > 0 {
		description += ` "[before]" marks what led up to a match.`
	}
	if s.sent.held > 0 {
		description += fmt.Sprintf(" Since the previous prompt, repeats of what was sent before were held back: %s.", matches(s.sent.held))
	}
	return client.Prompt{Text: domain.AsData(s.Masker.Text(s.Instruction), description, lines.text())}
}

func mayHaveArrived(err error) bool {
	_, pending := destination.Pending(err)
	return pending || errors.Is(err, destination.ErrNotTaken) || errors.Is(err, client.ErrOutcomeUnknown)
}
