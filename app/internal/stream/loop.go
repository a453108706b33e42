package stream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/closecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	helloTimeout = 10 * time.Second
	// lastReplyGrace is how long a shutdown waits for the frame in hand to get its reply.
	lastReplyGrace = 100 * time.Millisecond
)

var errSenderLeft = errors.New("the sender left")

// endpoint serves /ws connections. What their codecs hold counts against buffered.
type endpoint struct {
	formats    Formats
	dispatcher *prompts.Dispatcher
	buffered   *budget.Budget
}

// loop is one connection, and its state machine's [domain.Outlet].
type loop struct {
	*endpoint
	sender   domain.Sender
	ctx      context.Context
	conn     ports.Conn
	log      *zap.Logger
	receiver *receiver
	machine  *domain.Connection
	updates  *prompts.Subscription

	// replying is held from a message's arrival until its reply is queued.
	replying sync.Mutex
	frames   int
	// lastAck and its encoding are reused while a thread's frames get the same reply (BenchmarkTextFrame).
	lastAck     domain.Ack
	lastEncoded []byte
}

func (e *endpoint) serve(life context.Context, client wiring.Client) error {
	conn := client.Conn
	ctx, giveUp := context.WithCancelCause(life)
	defer giveUp(errSenderLeft)
	l := &loop{endpoint: e, sender: client.Sender, ctx: ctx, conn: conn, log: client.Log}
	l.receiver = newReceiver(conn, func() { giveUp(errSenderLeft) })
	l.machine = domain.NewConnection(e.formats, l)
	l.updates = e.dispatcher.Subscribe(func(update domain.Update) error { return conn.Send(update.Encode()) })
	defer l.updates.Close()
	defer context.AfterFunc(life, func() { l.closeAfterReply(context.Cause(life)) })()

	err := l.run()
	giveUp(errSenderLeft)
	l.machine.Abandon()
	return err
}

func (l *loop) run() error {
	late := domain.Ack{Error: fmt.Sprintf("no hello came within %.0f s", helloTimeout.Seconds()), Fatal: true}
	hello := time.AfterFunc(helloTimeout, func() {
		_ = l.conn.Send(late.Encode())
		l.conn.Close(closecode.PolicyViolation, late.Error)
	})
	defer hello.Stop()
	for {
		message := l.receiver.next()
		if l.frames == 0 && !hello.Stop() {
			return errors.New(late.Error)
		}
		if message.err != nil {
			return message.err
		}
		if err := l.handle(message); err != nil {
			return err
		}
	}
}

func (l *loop) handle(message message) error {
	l.replying.Lock()
	defer l.replying.Unlock()
	if l.ctx.Err() != nil {
		return context.Cause(l.ctx)
	}
	ack := domain.Ack{Error: "/ws takes binary messages only, and this one is text", Fatal: true}
	if message.binary {
		ack = l.machine.Receive(message.head, message.rest)
	}
	l.frames++
	if l.frames == 1 && ack.OK {
		ack.Debug, ack.Instance = l.dispatcher.NoModel, l.dispatcher.Instance
		l.log = l.log.WithLazy(zap.String("format", l.machine.Hello().Format)) // an idle socket needs no buffer for it
	}
	if ack != l.lastAck {
		l.lastAck, l.lastEncoded = ack, ack.Encode()
	}
	err := l.conn.Send(l.lastEncoded)
	l.record(ack)
	if ack.Fatal {
		l.conn.Close(closecode.PolicyViolation, "fatal protocol error")
		return errors.New(ack.Error)
	}
	return err
}

func (l *loop) record(ack domain.Ack) {
	switch {
	case !ack.OK:
		l.log.Warn("frame refused", zap.String("thread", ack.ThreadID), logfield.Optional("prompt", ack.PromptID), zap.String("error", ack.Error),
			zap.Bool("closed", ack.Closed), zap.Bool("retry", ack.Retry))
	case l.log.Core().Enabled(zap.DebugLevel):
		l.log.Debug("frame accepted", zap.String("thread", ack.ThreadID), zap.Bool("closed", ack.Closed))
	}
}

// closeAfterReply lets a sender whose prompt was waiting hear its fate before the close frame.
func (l *loop) closeAfterReply(cause error) {
	goAway := func() { l.conn.Close(closecode.GoingAway, cause.Error()) }
	defer time.AfterFunc(lastReplyGrace, goAway).Stop()
	l.replying.Lock()
	defer l.replying.Unlock()
	goAway()
}

func (l *loop) NewDraft(threadID string) domain.Draft {
	return l.dispatcher.NewDraft(prompts.Source{
		Context: l.ctx, Sender: l.sender, Log: l.log, ThreadID: threadID, Stalled: l.receiver.watch,
		Subscription: l.updates, WantsActivity: l.machine.Hello().Activity, WantsSteps: l.machine.Hello().Work,
	})
}

func (l *loop) Push(message []byte) error { return l.conn.Send(message) }

func (l *loop) Reserve(bytes int) error { return l.buffered.Reserve(bytes) }

func (l *loop) NotSent(threadID, what string, cause error) {
	level := zap.InfoLevel
	if cause != nil {
		level = zap.WarnLevel
	}
	l.log.Log(level, what, zap.String("thread", threadID), zap.Error(cause))
}

func (l *loop) Panicked(threadID string, cause any) {
	l.log.Error("a processor panicked", zap.String("thread", threadID), zap.Any("cause", cause), zap.Stack("stack"))
}
