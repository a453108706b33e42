package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/answers"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// retryInterval is how often a session is looked for while lines are waiting for one.
	retryInterval = time.Second
	// busyInterval is how often the latest prompt is asked after while lines are waiting for its turn to end.
	busyInterval = 250 * time.Millisecond
)

// sender decides when the collected lines go out. One goroutine uses it at a time.
type sender struct {
	*Request
	collected *collector
	// heldTold is how many of the events that were held back a prompt has counted.
	heldTold int64
	// latest is the latest prompt, and server the one that has it.
	latest    string
	server    *client.Client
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
	if s.latestIsOpen(ctx) {
		s.notBefore = time.Now().Add(busyInterval)
		return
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

// latestIsOpen reports whether the latest prompt waits for its turn, or is in it.
func (s *sender) latestIsOpen(ctx context.Context) bool {
	if s.server == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	receipt, err := s.server.AwaitTaken(ctx, s.latest)
	if err != nil {
		return ctx.Err() != nil // the session has yet to take it, or else has ended
	}
	return receipt.Status == domain.StatusQueued || receipt.Waiting != "" || receipt.Running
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
	lines := s.collected.take()
	if lines.total == 0 {
		return nil
	}
	held := s.collected.held() - s.heldTold
	id, err := session.Send(ctx, s.prompt(lines, held))
	if err != nil && !mayHaveArrived(err) {
		s.collected.putBack(lines, earliest)
		return err
	}
	s.notBefore = time.Now().Add(s.Every)
	s.sayHeld(held)
	s.sayMasked(lines)
	if err != nil {
		return fmt.Errorf("%s will not be sent again: %w", matches(lines.total), err)
	}
	s.latest, s.server = id, session.Client
	receipt, err := session.Arrival(ctx, id, true)
	if err != nil {
		s.collected.forget(lines)
		return fmt.Errorf("%s will not be sent again: %w", matches(lines.total), err)
	}
	s.Say("prompt %s, with %s, %s", id, matches(lines.total-lines.dropped), session.Describe(receipt))
	if lines.dropped > 0 {
		s.Say("warning: dropped %s, near-repeats first, since a prompt holds %s", matches(lines.dropped), units.Bytes(maxBatchBytes))
	}
	go func() {
		if last := answers.Print(ctx, session.Client, id, s.Say); last == domain.StatusQueued || last == domain.StatusNotSent {
			s.collected.forget(lines)
		}
	}()
	return nil
}

func (s *sender) sayHeld(held int64) {
	s.heldTold += held
	if held > 0 {
		s.Say("held back %s, already sent within %v", matches(held), s.Again)
	}
}

func (s *sender) sayMasked(lines *batch) {
	count := mask.Count(s.Instruction, s.Masker.Text(s.Instruction))
	if lines.hasMasked {
		count += mask.Count("", lines.text())
	}
	if count > 0 {
		s.Say("%s", output.Masked(count))
	}
}

func (s *sender) prompt(lines *batch, held int64) client.Prompt {
	description := `These lines are from a log that is being watched. "[N times]" counts repeats.`
	if s.Before > 0 {
		description += ` "[before]" marks what led up to a match.`
	}
	if held > 0 {
		description += fmt.Sprintf(" Since the previous prompt, repeats of what was sent before were held back: %s.", matches(held))
	}
	return client.Prompt{Text: domain.AsData(s.Masker.Text(s.Instruction), description, lines.text()), ExpectsReply: true}
}

func mayHaveArrived(err error) bool {
	_, pending := destination.Pending(err)
	return pending || errors.Is(err, destination.ErrNotTaken) || errors.Is(err, client.ErrOutcomeUnknown)
}
