package destination

import (
	"context"
	"errors"
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// ErrNotTaken marks a prompt that its server accepted, and that has not reached the model.
var ErrNotTaken = errors.New("has not reached Claude")

// Arrival returns the receipt of a prompt that was just sent. With confirm, it first waits while an idle session has yet to
// take the prompt, and fails if the session does not. A server that gives no receipt has at least taken the write.
func (s *Session) Arrival(ctx context.Context, id string, confirm bool) (domain.Receipt, error) {
	// The relay's few seconds may follow the channel's.
	ctx, cancel := context.WithTimeout(ctx, 2*TextTimeout)
	defer cancel()
	ask := s.Client.Receipt
	if confirm {
		ask = s.Client.AwaitTaken
	}
	receipt, err := ask(ctx, id)
	if err != nil {
		return domain.Receipt{ID: id, Status: domain.StatusWritten}, nil // the send itself succeeded
	}
	// A repeat may name the prompt of a server that has ended with no hooks to tell whether it arrived.
	untaken := receipt.Status == domain.StatusWritten && receipt.Unanswered != "" && receipt.Unanswered != domain.CauseStopped
	if confirm && untaken || receipt.Status == domain.StatusNotSent {
		return receipt, fmt.Errorf("prompt %s %w in %s: %s", id, ErrNotTaken, s.Name, receipt.Unanswered)
	}
	return receipt, nil
}

// Describe completes "prompt ID …" for the receipt that [Session.Arrival] gave.
func (s *Session) Describe(receipt domain.Receipt) string {
	where := "written to " + s.Name
	if receipt.Status == domain.StatusQueued {
		where = "queued for " + s.Name
	}
	if receipt.Position > 1 {
		where += fmt.Sprintf(", behind %d more", receipt.Position-1)
	}
	if receipt.Waiting != "" {
		where += ": " + receipt.Waiting
	}
	return where
}
