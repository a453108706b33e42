package keys

import (
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
)

// Module provides the [Keyring], which is nil if there are no keys.
var Module = fx.Provide(newKeyring)

// Options configure the module. The keys are both set, or both empty.
type Options struct {
	Send, Approve string
	Log           *zap.Logger
}

func newKeyring(options Options, dispatcher *prompts.Dispatcher) *Keyring {
	if options.Send == "" {
		return nil
	}
	return &Keyring{
		send: options.Send, approve: options.Approve, instance: dispatcher.Instance, log: options.Log,
		codes: map[digest]pairing{}, tokens: map[digest]pairing{},
	}
}
