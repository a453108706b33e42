package prompts

import (
	"errors"
	"fmt"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// StopPrompt asks for an end of the work on a prompt. With nothing to stop here, the error is [domain.ErrOver].
func (d *Dispatcher) StopPrompt(by domain.Sender, id string) (state domain.StopState, err error) {
	if err := d.CheckOwner(by, id); err != nil {
		return "", err
	}
	if closed, ok := errors.AsType[*closedError](d.restore(id)); ok {
		return "", fmt.Errorf("%w here: %w", domain.ErrOver, closed)
	}
	d.change(func() {
		state, err = d.ledger.Stop(id, func(id string) bool { return d.inbox != nil && d.inbox.remove(id) })
	})
	if err == nil {
		d.Log.Info("stop asked for", zap.String("prompt", id), zap.String("state", string(state)), logfield.Optional("origin", by.Origin))
	}
	return state, err
}
