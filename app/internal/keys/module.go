package keys

import (
	"net/http"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// Module provides the [Keyring], and adds the routes that pair pages. With no keys, that is nil and there are none.
var Module = fx.Provide(newFeature)

// Options configure the module. The keys are both set, or both empty.
type Options struct {
	Send, Approve string
	Log           *zap.Logger
}

func newFeature(options Options, dispatcher *prompts.Dispatcher) (*Keyring, wiring.Feature) {
	if options.Send == "" {
		return nil, wiring.Feature{}
	}
	keyring := &Keyring{send: options.Send, approve: options.Approve, codes: map[digest]pairing{}, tokens: map[digest]pairing{}}
	routes := pairingRoutes{keyring, dispatcher.Instance, options.Log}
	return keyring, wiring.Feature{Routes: []route.Route{
		{Method: http.MethodPost, Path: "/pair/codes", Serve: routes.postCode, Access: route.NoPage, Approving: true},
		{Method: http.MethodPost, Path: "/pair", Serve: routes.postPair, Open: true},
	}}
}
