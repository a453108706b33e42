package app

import (
	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
)

var mediaModule = fx.Options(fx.Provide(newMediaOptions), recordings.Module)

func newMediaOptions(s *settings, store attachmentStore) recordings.Options {
	return recordings.Options{Decoder: s.MediaDecoder, Store: store.AttachmentStore, Log: s.Logger}
}
