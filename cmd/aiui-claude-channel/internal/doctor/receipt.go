package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	testPrompt     = `This is a test of the aiui channel. Reply with "ok", and do nothing else.`
	notTested      = "not tested; `aiui-claude-channel doctor --send` tests it, for one model turn"
	inboxAdvice    = "ask Claude to check the aiui inbox, or to keep watching it"
	restartAdvice  = "reconnect aiui with /mcp in Claude Code, or restart it"
	channelsAdvice = "restart with `aiui-claude-channel claude` and confirm the development channel. If you did, channels are off for this account: " +
		"they need a login, an organisation must allow them, and Bedrock, Vertex and Foundry have none. `aiui-claude-channel claude --inbox` works without them"
)

// checkReceipt finds out whether prompts reach the model. Only if hooksWork does the lack of a receipt say that they do not.
func (d *doctor) checkReceipt(ctx context.Context, s *server, hooksWork bool) {
	switch {
	case s.info.Kind == "debug":
		d.fail("receipt", "this server only prints prompts, and has no model", startAdvice)
	case d.MaySend():
		d.checkRoundTrip(ctx, s)
	case s.older: // it lists no prompts
		d.note("receipt", notTested)
	default:
		d.checkLastPrompt(ctx, s, hooksWork)
	}
}

func (d *doctor) checkLastPrompt(ctx context.Context, s *server, hooksWork bool) {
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
	case last.Status != domain.StatusWritten:
		d.fail("receipt", fmt.Sprintf("%s is %s: Claude Code did not read it", subject, last.Status), restartAdvice)
	case s.health.Inbox:
		d.note("receipt", subject+" waits in the inbox; "+inboxAdvice)
	case isBusy(s.health.Activity):
		d.note("receipt", subject+" is not seen yet; Claude is "+s.health.Activity.String())
	case hooksWork:
		d.fail("receipt", subject+" was written but never seen", "if Claude Code is idle, "+channelsAdvice)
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
	activity := s.health.Activity
	_, err = s.client.Wait(waiting, id, func(update domain.Update) {
		if update.Kind == domain.UpdateActivity {
			activity = update.Activity
		}
	})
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
	case status != domain.StatusWritten:
		d.fail("receipt", err.Error(), "see `aiui-claude-channel logs --prompt "+id+"`")
	case s.health.Inbox:
		d.fail("receipt", subject+" was never fetched from the inbox", inboxAdvice)
	case isBusy(activity):
		d.fail("receipt", subject+" is not seen yet; Claude is "+activity.String(), "try again once that turn has ended")
	default:
		d.fail("receipt", subject+" was written but never seen", channelsAdvice)
	}
}

func isBusy(activity domain.Activity) bool {
	return activity.State == domain.ActivityWorking || activity.State == domain.ActivityWaiting
}
