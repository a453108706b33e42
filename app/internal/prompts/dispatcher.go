// Package prompts takes a prompt from its draft to the sink, and keeps its receipt.
package prompts

import (
	"context"
	"sync"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Options configure a [Dispatcher].
type Options struct {
	// Sink takes the prompts. If it is nil they wait in the inbox.
	Sink  ports.PromptSink
	Store ports.AttachmentStore
	Log   *zap.Logger
	// LogContent adds the text of prompts and replies to the log.
	LogContent bool
	// NoModel ends every wait for an answer at once.
	NoModel bool
}

// Dispatcher is the one way from any sender to the host. It is safe for concurrent use.
type Dispatcher struct {
	Options
	life  context.Context
	text  *budget.Budget
	inbox *inbox // nil when prompts are pushed

	mu     sync.Mutex
	ledger *domain.Ledger
}

// NewDispatcher returns a dispatcher whose waits end with life.
func NewDispatcher(life context.Context, options Options) *Dispatcher {
	d := &Dispatcher{Options: options, life: life, text: budget.New("unfinished text")}
	if d.Sink == nil {
		d.inbox = newInbox()
		d.Sink = d.inbox
	}
	d.ledger = domain.NewLedger(func(id string, status domain.Status, evidence string) {
		d.Log.Info("prompt "+string(status), zap.String("prompt", id), zap.String("status", string(status)), zap.String("evidence", evidence))
	})
	return d
}

// Sender is whoever a draft belongs to.
type Sender struct {
	// Context ends when the sender gives up.
	Context context.Context
	// Log names the sender's connection and format.
	Log      *zap.Logger
	ThreadID string
	// Waiting, if set, is called when a delivery begins to block.
	Waiting func()
	// Subscription, if set, gets the updates of a prompt that expects a reply.
	Subscription *Subscription
}

func (d *Dispatcher) contentField(text string) zap.Field {
	if !d.LogContent {
		return zap.Skip()
	}
	return zap.String("content", text)
}
