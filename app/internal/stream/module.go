// Package stream runs the connection loop of /ws, for real sockets and fakes alike.
package stream

import (
	"maps"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Module serves /ws.
var Module = fx.Provide(newFeature)

// Formats are added to the built-in ones, or replace them by name.
type Formats map[string]domain.Format

func newFeature(added Formats, dispatcher *prompts.Dispatcher, buffered *budget.Budget) wiring.Feature {
	formats := Formats{"text-concat": domain.TextConcat(), "screenshots": media.Screenshots(), "attachments": media.Attachments()}
	maps.Copy(formats, added)
	e := &endpoint{formats: formats, dispatcher: dispatcher, buffered: buffered}
	return wiring.Feature{Sockets: []wiring.Socket{{Path: "/ws", Serve: e.serve}}}
}
