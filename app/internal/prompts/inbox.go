package prompts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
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
	queue   []waitingPrompt
	bytes   int
	arrival chan struct{} // closed, and replaced, when a prompt is queued
	// arrived holds the ids of the latest prompts in order of arrival, so that one that is put back finds its place.
	arrived []string
	count   int
}

type waitingPrompt struct {
	prompt domain.Prompt
	number int // in order of arrival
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
	if len(i.queue) >= maxQueued || i.bytes+size > maxQueuedBytes {
		return fmt.Errorf("the inbox is full: it holds %s prompts or %s until the model calls the inbox tool", units.Count(maxQueued), units.Bytes(maxQueuedBytes))
	}
	i.arrived = append(i.arrived[max(0, len(i.arrived)-2*maxQueued):], prompt.ID)
	i.count++
	i.insert(waitingPrompt{prompt, i.count, size})
	return nil
}

// putBack queues a fetched prompt again, even past the limits: its sender was told that it is queued.
func (i *inbox) putBack(prompt domain.Prompt) {
	size := fetchBytes(prompt)
	i.mu.Lock()
	defer i.mu.Unlock()
	later := len(i.arrived) - 1 - slices.Index(i.arrived, prompt.ID)
	i.insert(waitingPrompt{prompt, i.count - later, size})
}

func (i *inbox) insert(waiting waitingPrompt) {
	at, _ := slices.BinarySearchFunc(i.queue, waiting, func(a, b waitingPrompt) int { return cmp.Compare(a.number, b.number) })
	i.queue = slices.Insert(i.queue, at, waiting)
	i.bytes += waiting.bytes
	close(i.arrival)
	i.arrival = make(chan struct{})
}

// take removes as many of the oldest prompts as one fetch holds. arrival is closed when the next is queued.
func (i *inbox) take() (taken []domain.Prompt, arrival <-chan struct{}) {
	i.mu.Lock()
	defer i.mu.Unlock()
	size := 0
	for _, next := range i.queue {
		if len(taken) > 0 && size+next.bytes > maxFetchBytes {
			break
		}
		taken = append(taken, next.prompt)
		size += next.bytes
	}
	i.queue = slices.Delete(i.queue, 0, len(taken))
	i.bytes -= size
	return taken, i.arrival
}

func (i *inbox) queuedIDs() (ids []string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, waiting := range i.queue {
		ids = append(ids, waiting.prompt.ID)
	}
	return ids
}
