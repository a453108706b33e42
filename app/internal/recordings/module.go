// Package recordings makes audio and video usable: it adds transcripts and
// pictures to a prompt's files, and takes dictation.
package recordings

import (
	"context"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Module provides the [Reader].
var Module = fx.Provide(newReader)

// Options configure the module.
type Options struct {
	// Decoder may be nil. Recordings then stay plain files.
	Decoder ports.MediaDecoder
	Store   ports.AttachmentStore
	Log     *zap.Logger
}

func newReader(life *wiring.Lifetime, options Options) *Reader {
	r := &Reader{Options: options, life: life}
	// The server's life has ended by now. Waiting lets the decoder kill its programs and remove their files.
	life.Hook(nil, func(ctx context.Context) error {
		r.waitForCalls(ctx)
		return nil
	})
	return r
}
