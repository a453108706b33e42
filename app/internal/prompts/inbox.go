package prompts

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// maxQueued equals the number of receipts kept, so a queued prompt always has its receipt.
	maxQueued      = 1000
	maxQueuedBytes = 8 << 20
	maxFetchBytes  = 64 << 10
)

// inbox is the sink for hosts without channels: prompts wait until the model fetches them.
type inbox struct {
	mu      sync.Mutex
	queue   []queued
	bytes   int
	arrival chan struct{} // closed, and replaced, when a prompt is queued
}

type queued struct {
	prompt domain.Prompt
	bytes  int
}

func newInbox() *inbox { return &inbox{arrival: make(chan struct{})} }

// fetchBytes is a prompt's share of the JSON array that a fetch returns.
func fetchBytes(prompt domain.Prompt) int { return len(encodeJSON(prompt)) + len("[]") }

func fitsInbox(prompt domain.Prompt) bool {
	return len(prompt.Content) < maxFetchBytes && fetchBytes(prompt) <= maxFetchBytes
}

func encodeJSON(text any) []byte {
	encoded, _ := json.Marshal(text, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return encoded
}

func (i *inbox) SendPrompt(_ context.Context, prompt domain.Prompt) error {
	size := fetchBytes(prompt)
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.queue) == maxQueued || i.bytes+size > maxQueuedBytes {
		return errors.New("the inbox is full: it holds 1,000 prompts or 8 MiB until the model calls the inbox tool")
	}
	i.queue, i.bytes = append(i.queue, queued{prompt, size}), i.bytes+size
	close(i.arrival)
	i.arrival = make(chan struct{})
	return nil
}

func (i *inbox) take() (taken []domain.Prompt, arrival <-chan struct{}) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for size := 0; len(i.queue) > 0; {
		next := i.queue[0]
		if size += next.bytes; size > maxFetchBytes && len(taken) > 0 {
			break
		}
		taken = append(taken, next.prompt)
		i.queue[0], i.queue, i.bytes = queued{}, i.queue[1:], i.bytes-next.bytes
	}
	return taken, i.arrival
}

// FetchInbox returns the oldest queued prompts and marks them seen. With none, it waits up to wait for one.
func (d *Dispatcher) FetchInbox(ctx context.Context, wait time.Duration) ([]domain.Prompt, error) {
	if d.inbox == nil {
		return nil, errors.New("this server pushes its prompts, and has no inbox")
	}
	timeout := time.NewTimer(wait)
	defer timeout.Stop()
	for ctx.Err() == nil {
		taken, arrival := d.inbox.take()
		if len(taken) > 0 {
			d.markFetched(taken)
			return taken, nil
		}
		select {
		case <-arrival:
		case <-ctx.Done():
		case <-timeout.C:
			return nil, nil
		case <-d.life.Done():
			return nil, context.Cause(d.life)
		}
	}
	return nil, context.Cause(ctx)
}

func (d *Dispatcher) markFetched(taken []domain.Prompt) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, prompt := range taken {
		d.ledger.Advance(prompt.ID, domain.StatusSeen, "inbox tool")
	}
}
