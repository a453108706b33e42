// Package pages runs the two JSON endpoints, /session and /tools, around their state in domain.
package pages

import (
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
)

// Module serves /session and /tools, and provides the [Bus] and the [Tools] behind them.
var Module = fx.Provide(newFeature)

// Options configure the module.
type Options struct {
	ToolNameLimit int
	Log           *zap.Logger
}

func newFeature(options Options, buffered *budget.Budget, dispatcher *prompts.Dispatcher) (*Bus, *Tools, wiring.Feature) {
	bus, tools := newBus(buffered), newTools(options.ToolNameLimit, buffered, dispatcher.WorkingTab, options.Log)
	return bus, tools, wiring.Feature{Sockets: []wiring.Socket{{Path: "/session", Serve: bus.serve}, {Path: "/tools", Serve: tools.serve}}}
}
