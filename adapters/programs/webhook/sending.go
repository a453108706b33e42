package webhook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/answers"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// advance takes a batch as far as it can go now. After an error, those behind it must wait too.
func (c *courier) advance(ctx context.Context, session *destination.Session, b batch) error {
	if b.PromptID != "" {
		receipt, err := receiptOf(ctx, session, b.PromptID)
		if err != nil && destination.StatusOf(err) != http.StatusNotFound {
			return err
		}
		// Otherwise the server that had it has ended. If it did write the prompt, the key keeps a second one back.
		if err == nil && !isLost(receipt) {
			return c.settle(ctx, session, b, receipt)
		}
		delete(c.followed, b.PromptID)
	}
	if time.Now().Before(c.refusedUntil[b.name()]) {
		return nil
	}
	delete(c.refusedUntil, b.name())

	name := c.spool.describe(b.name())
	if len(b.Deliveries) > 1 {
		name = fmt.Sprintf("%d deliveries", len(b.Deliveries))
	}
	id, pending, err := c.send(ctx, session, b)
	switch status := destination.StatusOf(err); {
	case errors.Is(err, fs.ErrNotExist), status == http.StatusUnprocessableEntity: // it has gone, and a crash cut its removal short
		return c.spool.finish(b)
	case errors.Is(err, errDamaged):
		c.Say("warning: %s is lost: %v", name, err)
		return c.spool.remove(b)
	case status == http.StatusRequestEntityTooLarge && len(b.Deliveries) == 1: // the fault may be its own, so others may pass it
		c.refusedUntil[b.name()] = time.Now().Add(time.Minute)
		c.Say("warning: %s is kept, and tried again in a minute: %v", name, err)
		return nil
	case err != nil:
		return err
	}
	c.tell(b.Deliveries, id)
	b.PromptID = id
	_ = c.spool.save(b) // without the id it is sent again, and the key keeps that back
	receipt, err := receiptOf(ctx, session, id)
	if err != nil {
		return err
	}
	if isLost(receipt) && pending {
		c.Say("warning: %s: a server crashed while it wrote prompt %s, which is therefore sent anew", name, id)
		b.PromptID, b.Replaces = "", id
		if err := c.spool.save(b); err != nil {
			return err
		}
		return c.advance(ctx, session, b)
	}
	if isLost(receipt) {
		return fmt.Errorf("prompt %s was not sent: %s", id, receipt.Unanswered)
	}
	if receipt.Status != domain.StatusPending {
		c.Say("%s: prompt %s %s", name, id, session.Describe(receipt))
	}
	return c.settle(ctx, session, b, receipt)
}

// isLost reports whether a prompt has ended with its write unfinished, and not because somebody withdrew it.
func isLost(receipt domain.Receipt) bool {
	unwritten := receipt.Status == domain.StatusNotSent || receipt.Status == domain.StatusPending
	return unwritten && receipt.Unanswered != "" && receipt.Unanswered != domain.CauseWithdrawn
}

func receiptOf(ctx context.Context, session *destination.Session, promptID string) (domain.Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	return session.Client.Receipt(ctx, promptID)
}

func (c *courier) send(ctx context.Context, session *destination.Session, b batch) (promptID string, pending bool, err error) {
	var bodies []body
	for _, name := range b.Deliveries {
		d, err := c.spool.open(name)
		if err != nil {
			return "", false, err
		}
		defer d.Close()
		bodies = append(bodies, body{d.labels, d.Reader})
	}
	return sendOrLeavePending(ctx, session, newPrompt(c.Instruction, c.spool.key(b.name()+b.Replaces), bodies))
}

// sendOrLeavePending takes a prompt that is partly written for sent, since the host gets the rest when it reads again.
func sendOrLeavePending(ctx context.Context, session *destination.Session, prompt client.Prompt) (promptID string, pending bool, err error) {
	promptID, err = session.Send(ctx, prompt)
	if pendingID, pending := destination.Pending(err); pending {
		return pendingID, true, nil
	}
	return promptID, false, err
}

// settle has a prompt's answer printed, and removes its batch once it has left the server's queue for good.
func (c *courier) settle(ctx context.Context, session *destination.Session, b batch, receipt domain.Receipt) error {
	if !c.followed[b.PromptID] {
		c.followed[b.PromptID] = true
		go answers.Print(ctx, session.Client, b.PromptID, c.Say)
	}
	if mayStillBeQueued(ctx, session, receipt) {
		return nil
	}
	delete(c.followed, b.PromptID)
	return c.spool.finish(b)
}

func mayStillBeQueued(ctx context.Context, session *destination.Session, receipt domain.Receipt) bool {
	switch {
	case receipt.Status == domain.StatusQueued:
		return true
	case receipt.Unanswered != "":
		return false
	case receipt.Status == domain.StatusWritten: // a push that the hooks do not confirm goes back to the queue, for the relay
		ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
		defer cancel()
		health, err := session.Client.Health(ctx)
		return err != nil || health.Delivery.Hooks
	}
	return receipt.Status == domain.StatusPending
}

// sendUnkept sends a delivery that the disk has no room for, if none is waiting before it.
func (c *courier) sendUnkept(ctx context.Context, d delivery) (promptID string, err error) {
	session, err := c.Destination.Connect(ctx)
	if err != nil {
		return "", err
	}
	if _, waiting, _ := c.spool.contents(); len(waiting) > 0 || !c.limiter.Allow() { // a spool that cannot be read sends nothing
		return "", errors.New("it would have to wait")
	}
	var key string
	if d.ID != "" {
		key = c.spool.key(d.ID)
	}
	promptID, _, err = sendOrLeavePending(ctx, session, newPrompt(c.Instruction, key, []body{d.asBody()}))
	if destination.StatusOf(err) == http.StatusUnprocessableEntity {
		return "", errKnown
	}
	if err == nil {
		go answers.Print(ctx, session.Client, promptID, c.Say)
	}
	return promptID, err
}
