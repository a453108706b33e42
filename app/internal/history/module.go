// Package history keeps the conversation: it records every prompt event, lists
// the prompts, feeds their changes to pages, and serves their files to the console.
package history

import (
	"context"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Module provides the [Recorder] and the [Conversation], and adds /feed.
var Module = fx.Provide(newRecorder, newFeature)

// Options configure the module.
type Options struct {
	// Store may be nil. The latest prompts are then kept in memory alone.
	Store ports.History
	Files ports.AttachmentStore
	// OnClear deletes whatever else the server keeps of its prompts.
	OnClear func()
	// Instance names this run of the server.
	Instance string
	Log      *zap.Logger
}

func newRecorder(life *wiring.Lifetime, options Options) *Recorder {
	r := &Recorder{store: options.Store, log: options.Log}
	life.Hook(nil, func(context.Context) error {
		r.end()
		if r.store != nil {
			r.store.EndRun(options.Instance)
		}
		return nil
	})
	return r
}

func newFeature(options Options, recorder *Recorder, dispatcher *prompts.Dispatcher) (*Conversation, wiring.Feature) {
	feed := &feed{recorder: recorder, dispatcher: dispatcher, readers: map[*reader]bool{}}
	return &Conversation{recorder, dispatcher, feed, options.Files, options.OnClear}, wiring.Feature{
		Sockets:   []wiring.Socket{{Path: "/feed", Serve: feed.serve}},
		Observers: []wiring.Observer{feed.record},
	}
}
