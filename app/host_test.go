package app_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// host is a test in Claude Code's seat, on the other side of a server's stdio.
type host struct {
	t        testing.TB
	stdin    io.Writer
	greeting string                 // the result of initialize
	pushes   chan map[string]string // the meta of each prompt

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan string
}

// startHosted returns a server that has finished its handshake.
func startHosted(t testing.TB, config app.Config) (*rig, *host) {
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	t.Cleanup(func() { _, _ = toServer.Close(), stdout.Close() })
	config.Stdio = &app.Stdio{In: stdin, Out: stdout}
	if config.Dir == "" && config.Project == nil {
		config.Project = &fake.Project{}
	}
	r := start(t, config)
	h := &host{t: t, stdin: toServer, pushes: make(chan map[string]string, 100), waiting: map[int]chan string{}}
	go h.read(fromServer)
	h.greeting = <-h.begin("initialize", map[string]any{"protocolVersion": "2025-11-25"}).result
	h.write(map[string]any{"method": "notifications/initialized"})
	return r, h
}

func (h *host) read(stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var line struct {
			ID            int
			Method        string
			Params        struct{ Meta map[string]string }
			Result, Error json.RawMessage
		}
		_ = json.Unmarshal(lines.Bytes(), &line)
		h.mu.Lock()
		switch {
		case line.Method == "notifications/claude/channel":
			h.pushes <- line.Params.Meta
		case h.waiting[line.ID] != nil:
			h.waiting[line.ID] <- string(line.Result) + string(line.Error)
		}
		h.mu.Unlock()
	}
}

func (h *host) write(message map[string]any) {
	message["jsonrpc"] = "2.0"
	check.Must(fmt.Fprintf(h.stdin, "%s\n", check.Must(json.Marshal(message))))
}

// call is a request that may still be running.
type call struct {
	id     int
	result chan string
}

func (h *host) begin(method string, params map[string]any) call {
	h.mu.Lock()
	h.lastID++
	c := call{h.lastID, make(chan string, 1)}
	h.waiting[c.id] = c.result
	h.mu.Unlock()
	h.write(map[string]any{"id": c.id, "method": method, "params": params})
	return c
}

func (h *host) cancel(c call) {
	h.write(map[string]any{"method": "notifications/cancelled", "params": map[string]any{"requestId": c.id}})
}

// text waits for a tool's result, and returns its text.
func (c call) text() string {
	var result struct{ Content []struct{ Text string } }
	_ = json.Unmarshal([]byte(<-c.result), &result)
	var text strings.Builder
	for _, block := range result.Content {
		text.WriteString(block.Text)
	}
	return text.String()
}

func (h *host) tool(name string, arguments any) call {
	return h.begin("tools/call", map[string]any{"name": name, "arguments": arguments})
}

// beginHook fires an mcp_tool hook of one turn. It takes fields as name, value, name, value.
func (h *host) beginHook(event string, fields ...string) call {
	input := map[string]string{"hook_event_name": event, "session_id": "s", "prompt_id": "turn"}
	for i := 0; i < len(fields); i += 2 {
		input[fields[i]] = fields[i+1]
	}
	return h.tool("hook", input)
}

func (h *host) hook(event string, fields ...string) {
	h.t.Helper()
	check.Same(h.t, h.beginHook(event, fields...).text(), "")
}

// submit takes the next prompt into the conversation, and returns its id.
func (h *host) submit() string {
	id := (<-h.pushes)["prompt_id"]
	h.hook("UserPromptSubmit", "prompt", `<channel source="aiui" prompt_id="`+id+`">…</channel>`)
	return id
}
