package prompts

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxQueued equals the number of receipts kept, so a queued prompt always has its receipt.
	maxQueued      = 1000
	maxQueuedBytes = 8 << 20
	maxFetchBytes  = 64 << 10
)

// inbox stands in for the sink where the host has no channels: prompts wait until the model fetches them.
// A prompt's key counts as written only from then on, since the queue ends with the server.
type inbox struct {
	keys storedKeys

	mu      sync.Mutex
	queue   []waitingPrompt
	bytes   int
	arrival chan struct{} // closed, and replaced, when a prompt is queued
	// tickets holds those of the latest prompts, so that one that is put back finds its place.
	tickets []ticket
	count   int
}

type ticket struct {
	id, keyDigest string
	number        int // in order of arrival
}

type waitingPrompt struct {
	ticket
	prompt domain.Prompt
	bytes  int
}

func newInbox(keys storedKeys) *inbox { return &inbox{keys: keys, arrival: make(chan struct{})} }

// fetchBytes is a prompt's share of the JSON array that a fetch returns.
func fetchBytes(prompt domain.Prompt) int { return len(encodeJSON(prompt)) + len("[]") }

func fitsInbox(prompt domain.Prompt) bool {
	return len(prompt.Content) < maxFetchBytes && fetchBytes(prompt) <= maxFetchBytes
}

func encodeJSON(text any) []byte {
	encoded, _ := json.Marshal(text, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return encoded
}

func (i *inbox) add(prompt domain.Prompt, keyDigest string) error {
	size := fetchBytes(prompt)
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.queue) >= maxQueued || i.bytes+size > maxQueuedBytes {
		return fmt.Errorf("the inbox is full: it holds %s prompts or %s until the model calls the inbox tool", units.Count(maxQueued), units.Bytes(maxQueuedBytes))
	}
	i.count++
	issued := ticket{prompt.ID, keyDigest, i.count}
	i.tickets = append(i.tickets[max(0, len(i.tickets)-2*maxQueued):], issued)
	i.insert(waitingPrompt{issued, prompt, size})
	return nil
}

// putBack queues a fetched prompt again, even past the limits: its sender was told that it is queued.
func (i *inbox) putBack(prompt domain.Prompt) {
	size := fetchBytes(prompt)
	i.mu.Lock()
	defer i.mu.Unlock()
	issued := ticket{id: prompt.ID} // with none left, it is the oldest
	if at := slices.IndexFunc(i.tickets, func(t ticket) bool { return t.id == prompt.ID }); at >= 0 {
		issued = i.tickets[at]
	}
	i.insert(waitingPrompt{issued, prompt, size})
}

func (i *inbox) insert(waiting waitingPrompt) {
	at, _ := slices.BinarySearchFunc(i.queue, waiting, func(a, b waitingPrompt) int { return cmp.Compare(a.number, b.number) })
	i.queue = slices.Insert(i.queue, at, waiting)
	i.bytes += waiting.bytes
	i.keys.save(waiting.keyDigest, waiting.id, statusQueued)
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
		i.keys.save(next.keyDigest, next.id, domain.StatusWritten)
	}
	i.queue = slices.Delete(i.queue, 0, len(taken))
	i.bytes -= size
	return taken, i.arrival
}

// remove takes a prompt out of the queue for good, and reports whether it was there. A retry does not bring it back.
func (i *inbox) remove(id string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	at := slices.IndexFunc(i.queue, func(waiting waitingPrompt) bool { return waiting.id == id })
	if at < 0 {
		return false
	}
	i.keys.save(i.queue[at].keyDigest, id, domain.StatusWritten)
	i.bytes -= i.queue[at].bytes
	i.queue = slices.Delete(i.queue, at, at+1)
	return true
}

// abandon empties the queue, frees its prompts' keys, and returns their ids.
func (i *inbox) abandon() (ids []string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, waiting := range i.queue {
		i.keys.save(waiting.keyDigest, waiting.id, domain.StatusNotSent)
		ids = append(ids, waiting.id)
	}
	i.queue, i.bytes = nil, 0
	return ids
}
