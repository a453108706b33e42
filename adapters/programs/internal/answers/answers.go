// Package answers prints the answers to the prompts of a command that does not wait for them.
package answers

import (
	"context"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// longestWait bounds the connections that a session which never answers leaves open.
const longestWait = 2 * time.Hour

// Print waits for a prompt's answer and says it, or why none came. If ctx ends first, it says nothing.
// It returns the last status that it learned.
func Print(ctx context.Context, server *client.Client, promptID string, say func(format string, args ...any)) (last domain.Status) {
	waiting, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	answer, err := server.Wait(waiting, promptID, func(update domain.Update) {
		if update.Kind == domain.UpdateReply && !update.Provisional {
			say("prompt %s … %s", promptID, update.Text)
		}
		if update.Status != "" {
			last = update.Status
		}
	})
	switch {
	case err == nil:
		say("prompt %s is answered:\n%s", promptID, answer)
		return domain.StatusAnswered
	case ctx.Err() == nil:
		say("warning: prompt %s got no answer: %v", promptID, err)
	}
	return last
}
