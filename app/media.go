package app

import (
	"context"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/attachments"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

var attachmentsModule = fx.Module("attachments", fx.Provide(newAttachmentStore))

// attachmentStore is the configured store, or else the one on disk.
type attachmentStore struct{ ports.AttachmentStore }

func newAttachmentStore(life *wiring.Lifetime, s *settings) attachmentStore {
	if s.Attachments != nil {
		return attachmentStore{s.Attachments}
	}
	disk := attachments.Open(s.Dir)
	disk.Temporary = s.NoHistory
	life.Hook(nil, func(context.Context) error { return disk.Close() })
	return attachmentStore{disk}
}

var mediaModule = fx.Options(fx.Provide(newMediaOptions), recordings.Module)

func newMediaOptions(s *settings, store attachmentStore) recordings.Options {
	return recordings.Options{Decoder: s.MediaDecoder, Store: store.AttachmentStore, Log: s.Logger}
}
