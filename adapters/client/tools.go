package client

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Tool is a function that the model can call.
type Tool struct {
	Name        string
	Description string
	// InputSchema is a JSON Schema of type "object". If nil, any arguments pass.
	InputSchema json.RawMessage
	// Run gets a goroutine for each call, and a context that ends if the call is
	// cancelled. A result of type []domain.Content goes as those blocks, and any other as JSON.
	Run func(ctx context.Context, args json.RawMessage) (any, error)
}

// Toolset is a namespace of tools on offer.
type Toolset struct {
	socket *socket
	tools  []Tool
	// registerResults gets nil for each registration that the server confirms, and its refusals.
	registerResults chan error

	mu      sync.Mutex
	running map[string]context.CancelFunc
}

// OfferTools offers tools under a namespace until the toolset is closed. It fails if the server refuses any of them.
func (c *Client) OfferTools(ctx context.Context, namespace string, tools ...Tool) (*Toolset, error) {
	conn, err := c.dial(ctx, "/tools")
	if err != nil {
		return nil, err
	}
	t := &Toolset{socket: newSocket(conn), tools: slices.Clone(tools), registerResults: make(chan error, 3), running: map[string]context.CancelFunc{}}
	t.socket.listen(t.receive)
	if err := t.register(ctx, namespace); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Done is closed when the connection has ended.
func (t *Toolset) Done() <-chan struct{} { return t.socket.ctx.Done() }

// Close withdraws the tools and cancels their calls.
func (t *Toolset) Close() { t.socket.close() }

// register declares the tools, and returns the server's refusal of any of them. The server
// confirms a registration first and refuses a bad schema afterwards, so one confirmation
// proves nothing. The tools are therefore declared twice: any refusal arrives before the
// second confirmation.
func (t *Toolset) register(ctx context.Context, namespace string) error {
	declared := make([]domain.PageTool, len(t.tools))
	for i, tool := range t.tools {
		declared[i] = domain.PageTool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}
	}
	for range 2 {
		if err := t.socket.sendJSON(ctx, "register", map[string]any{"ns": namespace, "tools": declared}); err != nil {
			return err
		}
		refusal, err := await(ctx, t.socket, t.registerResults)
		if err != nil {
			return err
		}
		if refusal != nil {
			return refusal
		}
	}
	return nil
}

type toolMessage struct {
	Type   string          `json:"type"`
	CallID string          `json:"callId"`
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args"`
	Error  string          `json:"error"`
}

func (t *Toolset) receive(data []byte) {
	var m toolMessage
	if domain.DecodeJSON(data, &m) != nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch m.Type {
	case "registered":
		t.reportRegisterResult(nil)
	case "error":
		t.reportRegisterResult(&Refusal{Message: m.Error})
	case "call":
		ctx, cancel := context.WithCancel(t.socket.ctx)
		t.running[m.CallID] = cancel
		go t.answer(ctx, m)
	case "cancel":
		t.cancelCall(m.CallID)
	}
}

// reportRegisterResult never blocks, since nothing reads the channel once register has
// returned. An error after that refuses a tool's result, and the server tells the model of it.
func (t *Toolset) reportRegisterResult(result error) {
	select {
	case t.registerResults <- result:
	default:
	}
}

// cancelCall ends a call's context and forgets the call. t.mu must be held.
func (t *Toolset) cancelCall(callID string) {
	if cancel := t.running[callID]; cancel != nil {
		cancel()
		delete(t.running, callID)
	}
}

func (t *Toolset) answer(ctx context.Context, call toolMessage) {
	result := map[string]any{"callId": call.CallID, "ok": true}
	key, value, err := t.run(ctx, call)
	if err != nil {
		result["ok"], result["error"] = false, err.Error()
	} else {
		result[key] = value
	}
	_ = t.socket.sendJSON(t.socket.ctx, "result", result) // if the connection has ended, so has the call
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancelCall(call.CallID)
}

// run calls a tool, and returns its result as JSON with the key that it goes under: "content"
// or "value".
func (t *Toolset) run(ctx context.Context, call toolMessage) (key string, encoded json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the tool panicked: %v", cause)
		}
	}()
	i := slices.IndexFunc(t.tools, func(tool Tool) bool { return tool.Name == call.Name })
	if i < 0 {
		return "", nil, fmt.Errorf("there is no tool %q", call.Name)
	}
	if call.Args == nil {
		call.Args = json.RawMessage("{}")
	}
	value, err := t.tools[i].Run(ctx, call.Args)
	if err != nil {
		return "", nil, err
	}
	key = "value"
	if _, blocks := value.([]domain.Content); blocks {
		key = "content"
	}
	encoded, err = encodeCallers(value)
	return key, encoded, err
}
