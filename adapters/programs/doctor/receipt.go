package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	testPrompt    = `This is a test of the aiui channel. Reply with "ok", and do nothing else.`
	notTested     = "not tested; `aiui-claude-channel doctor --send` tests it, for one model turn"
	inboxAdvice   = "ask Claude to check the aiui inbox, or to keep watching it"
	restartAdvice = "reconnect aiui with /mcp in Claude Code, or restart it"
	blindAdvice   = "start Claude Code with `aiui-claude-channel claude`, which adds the hooks, and works where channels are off"
)

// checkReceipt finds out whether prompts reach the model.
func (d *doctor) checkReceipt(ctx context.Context, s *server) {
	switch {
	case s.info.Kind == "debug":
		d.fail("receipt", "this server only prints prompts, and has no model", startAdvice)
	case d.MaySend():
		d.checkRoundTrip(ctx, s)
	default:
		d.checkLastPrompt(ctx, s)
	}
}

func (d *doctor) checkLastPrompt(ctx context.Context, s *server) {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	prompts, err := s.client.History(ctx, 1, "")
	// What became of another run's prompt says nothing of this session.
	if err != nil || len(prompts) == 0 || prompts[0].Instance != s.health.Instance {
		d.note("receipt", notTested)
		return
	}
	last := prompts[0]
	subject := fmt.Sprintf("the last prompt, %s,", last.ID)
	switch {
	case last.Status == domain.StatusSeen && last.Unanswered != "":
		d.note("receipt", subject+" was seen, and got no answer: "+last.Unanswered)
	case last.Status == domain.StatusSeen || last.Status == domain.StatusAnswered:
		d.pass("receipt", subject+" was "+string(last.Status))
	case last.Status == domain.StatusPending:
		d.fail("receipt", subject+" is pending: Claude Code has stopped reading", restartAdvice)
	case last.Unanswered != "":
		d.note("receipt", subject+" did not reach Claude: "+last.Unanswered)
	case last.Waiting != "":
		d.note("receipt", fmt.Sprintf("%s is %s: %s", subject, last.Status, last.Waiting))
	default:
		d.note("receipt", notTested)
	}
}

func (d *doctor) checkRoundTrip(ctx context.Context, s *server) {
	sending, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	id, err := s.client.Send(sending, client.Prompt{Text: testPrompt, ExpectsReply: true})
	if err != nil {
		d.fail("receipt", err.Error(), restartAdvice)
		return
	}
	if s.health.Inbox {
		d.note("receipt", "the test prompt is in the inbox; "+inboxAdvice)
	}
	began := time.Now()
	waiting, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	_, err = s.client.Wait(waiting, id, nil)
	if err == nil {
		d.pass("receipt", fmt.Sprintf("the test prompt was answered in %v", time.Since(began).Round(100*time.Millisecond)))
		return
	}
	var status domain.Status
	refusal, refused := errors.AsType[*client.Refusal](err)
	if refused {
		status = refusal.Status
	}
	subject := fmt.Sprintf("the test prompt, %s,", id)
	switch {
	case status == domain.StatusSeen:
		d.fail("receipt", subject+" was seen but not answered: "+err.Error(), "look at Claude Code's terminal")
	case status == domain.StatusQueued && s.health.Inbox:
		d.fail("receipt", subject+" was never fetched from the inbox", inboxAdvice)
	case status == domain.StatusWritten && !s.health.Delivery.Hooks:
		d.fail("receipt", subject+" was written but never seen", blindAdvice)
	default:
		d.fail("receipt", subject+" was never seen: "+err.Error(), "`aiui-claude-channel logs --prompt "+id+"` has its story")
	}
}

// checkWay says how the session takes its prompts.
func (d *doctor) checkWay(delivery domain.Delivery) {
	switch {
	case delivery.Way == domain.WayNone:
		d.fail("way", "the session takes no prompts", delivery.Cause)
	case delivery.Way == domain.WayRelay:
		d.pass("way", "prompts go by the relay, since Claude Code drops pushes")
	case delivery.Way != domain.WayUnknown:
		d.pass("way", "prompts go by the "+string(delivery.Way))
	case delivery.Relay:
		d.pass("way", "prompts will go by the channel or, if that is off, by the relay, which is connected")
	default:
		d.note("way", "prompts will go by the channel; the relay is not connected, so they arrive only if channels are on")
	}
}
