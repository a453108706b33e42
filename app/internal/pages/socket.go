package pages

import (
	"context"
	"errors"
	"fmt"
	"io"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/closecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// keptBufferBytes is the largest read buffer that a socket holds between messages.
const keptBufferBytes = 64 << 10

// socket reads one page's messages.
type socket struct {
	conn     ports.Conn
	log      *zap.Logger
	buffered *budget.Budget
	maxBytes int
	// receive and refuse must not keep the message.
	receive func(message []byte) error
	refuse  func(head []byte, cause error)
}

// serve returns why the connection ended.
func (s socket) serve(life context.Context) error {
	goAway := func() { s.conn.Close(closecode.GoingAway, context.Cause(life).Error()) }
	defer context.AfterFunc(life, goAway)()
	var buffer []byte
	for {
		body, _, err := s.conn.Receive()
		if err != nil {
			return err
		}
		buffer, err = s.buffered.ReadAll(buffer[:0], body, s.maxBytes)
		if len(buffer) > s.maxBytes {
			err = fmt.Errorf("%w: a message may be %s", domain.ErrLimit, units.Bytes(int64(s.maxBytes)))
		}
		switch {
		case err == nil:
			err = s.receive(buffer)
		case errors.Is(err, domain.ErrLimit):
			s.refuse(buffer, err)
			if _, err := io.Copy(io.Discard, body); err != nil {
				return err
			}
		default:
			return err
		}
		if err != nil {
			s.log.Warn("message refused", zap.Error(err))
		}
		if cap(buffer) > keptBufferBytes {
			buffer = nil
		}
	}
}

// sender adapts conn for domain. A failed send means that the connection is ending, which its own loop handles.
func sender(conn ports.Conn) func([]byte) {
	return func(message []byte) { _ = conn.Send(message) }
}
