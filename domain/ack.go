package domain

import (
	"errors"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// Ack is the one reply that every message on /ws gets.
type Ack struct {
	OK       bool   `json:"ok"`
	ThreadID string `json:"threadId"`
	Closed   bool   `json:"closed"`
	// PromptID is set if a prompt went out, or is pending.
	PromptID string `json:"promptId"`
	// Status is queued if that prompt waits in the server's queue, and otherwise empty.
	Status Status `json:"status"`
	// Sent is false if the thread closed without sending a prompt, and otherwise nil.
	Sent  *bool  `json:"sent"`
	Error string `json:"error"`
	// Fatal means that the socket closes next.
	Fatal bool `json:"fatal"`
	// Retry means that the thread is kept whole, and another fin tries again.
	Retry bool `json:"retry"`
	// Pending means that the write to the host has begun and cannot be withdrawn.
	Pending bool `json:"pending"`
	// Debug and Instance answer a hello, and mean the same as in [Health].
	Debug    bool   `json:"debug"`
	Instance string `json:"instance"`
}

// Encode returns the reply as it goes on the wire.
func (a Ack) Encode() []byte {
	b := rawjson.NewBuilder(128).Bool("ok", a.OK).OptionalString("threadId", a.ThreadID).
		Flag("closed", a.Closed).OptionalString("promptId", a.PromptID).OptionalString("status", string(a.Status))
	if a.Sent != nil {
		b = b.Bool("sent", *a.Sent)
	}
	return b.OptionalString("error", a.Error).Flag("fatal", a.Fatal).Flag("retry", a.Retry).
		Flag("pending", a.Pending).Flag("debug", a.Debug).OptionalString("instance", a.Instance).End()
}

// refusalAck refuses one frame. The connection stays usable.
func refusalAck(threadID string, err error) Ack {
	return Ack{ThreadID: threadID, Error: err.Error(), Pending: errors.Is(err, ErrPending)}
}

// fatalAck refuses a frame and announces that the connection closes next.
func fatalAck(err error) Ack { return Ack{Error: err.Error(), Fatal: true} }
