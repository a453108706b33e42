// Package stream runs the connection loop of /ws, for real sockets and fakes alike.
package stream

import (
	"maps"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/intent"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Module serves /ws.
var Module = fx.Provide(newFeature)

// Formats are what a connection may speak, by name.
type Formats map[string]domain.Format

// Options configure the module.
type Options struct {
	// Formats are added to the built-in ones, or replace them by name.
	Formats Formats
	// Dir is the project's folder.
	Dir string
}

func newFeature(options Options, dispatcher *prompts.Dispatcher, buffered *budget.Budget) wiring.Feature {
	formats := Formats{
		"text-concat": domain.TextConcat(),
		"screenshots": media.Screenshots(),
		"attachments": media.Attachments(),
		"intent-v1":   intent.Format(options.Dir, buffered),
	}
	maps.Copy(formats, options.Formats)
	e := &endpoint{formats: formats, dispatcher: dispatcher, buffered: buffered}
	return wiring.Feature{Sockets: []wiring.Socket{{Path: "/ws", Serve: e.serve}}}
}
