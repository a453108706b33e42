package mcp

import (
	"context"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// keptRequests bounds the memory of finished calls. A cancel follows its call closely, if at all.
const keptRequests = 32

// requestIDKey finds the id of a tool call's request in its context.
type requestIDKey struct{}

// cancellations does two things that the SDK does not. It keeps a cancelled request
// from being answered. And it undoes what a cancelled tool call did, since the host
// throws its result away, even one that was written already.
type cancellations struct {
	mu sync.Mutex
	// wanted holds the requests that are neither answered nor cancelled.
	wanted map[jsonrpc.ID]bool
	recent []cancellation
}

// cancellation is a request that can be undone or, with no undo, one that was cancelled before it could be.
type cancellation struct {
	id   jsonrpc.ID
	undo func()
}

// begin notes a new request, which may have the id of an earlier one.
func (c *cancellations) begin(id jsonrpc.ID) {
	c.forget(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wanted == nil {
		c.wanted = map[jsonrpc.ID]bool{}
	}
	c.wanted[id] = true
}

// finish ends a request, and reports whether the host still wanted its answer.
func (c *cancellations) finish(id jsonrpc.ID) (wanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted = c.wanted[id]
	delete(c.wanted, id)
	return wanted
}

// onCancel runs undo once if the call with this context is cancelled, or has been.
func (c *cancellations) onCancel(ctx context.Context, undo func()) {
	id, _ := ctx.Value(requestIDKey{}).(jsonrpc.ID)
	if _, cancelled := c.takeOrAdd(cancellation{id, undo}); cancelled || ctx.Err() != nil && c.forget(id) {
		undo()
	}
}

// cancel takes the params of a notifications/cancelled.
func (c *cancellations) cancel(params []byte) {
	var notice struct {
		RequestID jsontext.Value `json:"requestId"`
	}
	_ = domain.DecodeJSON(params, &notice) // a bad one names no request
	id := parseID(notice.RequestID)
	c.finish(id)
	if earlier, found := c.takeOrAdd(cancellation{id: id}); found && earlier.undo != nil {
		earlier.undo()
	}
}

// takeOrAdd removes and returns the entry with the same id, or else adds this one.
func (c *cancellations) takeOrAdd(entry cancellation) (earlier cancellation, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.recent, func(other cancellation) bool { return other.id == entry.id }); i >= 0 {
		earlier = c.recent[i]
		c.recent = slices.Delete(c.recent, i, i+1)
		return earlier, true
	}
	c.recent = append(slices.Delete(c.recent, 0, max(0, len(c.recent)-keptRequests+1)), entry)
	return earlier, false
}

// forget removes what is known of an id, and reports whether there was anything.
func (c *cancellations) forget(id jsonrpc.ID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := len(c.recent)
	c.recent = slices.DeleteFunc(c.recent, func(other cancellation) bool { return other.id == id })
	return len(c.recent) < before
}
