package approvals

import (
	"context"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Module provides the [Desk], which is nil unless it is enabled.
var Module = fx.Provide(newDesk)

// Options configure the module.
type Options struct {
	Enabled bool
	// HostState, if set, asks the host what it is doing.
	HostState func(context.Context) domain.ActivityState
	Log       *zap.Logger
}

func newDesk(life *wiring.Lifetime, options Options) *Desk {
	if !options.Enabled {
		return nil
	}
	return &Desk{life: life, log: options.Log, hostState: options.HostState}
}
