package mcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/mcp"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// host sits in Claude Code's seat. Its pipes have no buffer, so it stalls the server by not reading.
type host struct {
	*mcp.Server
	backend *app.Server
	in      *io.PipeWriter
	out     *io.PipeReader
	lines   *bufio.Reader
	served  chan error
}

// bare is a backend with no added tools.
type bare struct{ *app.Server }

func (bare) ReturnToInbox([]domain.Prompt) {}
func (bare) AddedTools() []mcptool.Tool    { return nil }
func (bare) AddedInstructions() string     { return "" }

func start(t *testing.T, options mcp.Options) *host {
	h := &host{Server: mcp.NewServer(options), served: make(chan error, 1)}
	config := app.Config{Sink: h.Server, Port: app.NoPort, Tag: "mine", Attachments: &fake.Store{}}
	if options.Inbox {
		config.Sink, config.Inbox = nil, true
	}
	h.backend = check.Must(app.Start(t.Context(), config))
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	h.in, h.out, h.lines = in, out, bufio.NewReader(out)
	go func() { h.served <- h.Serve(context.Background(), bare{h.backend}, stdin, stdout) }()
	t.Cleanup(func() { _, _, _ = out.Close(), in.Close(), h.backend.Close() })
	return h
}

func (h *host) write(line string) { check.Must(io.WriteString(h.in, line+"\n")) }
func (h *host) read() string      { return strings.TrimSuffix(check.Must(h.lines.ReadString('\n')), "\n") }

func (h *host) ask(method, params string) string {
	h.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":"r","method":%q,"params":%s}`, method, params))
	return h.read()
}

func (h *host) call(tool, arguments string) string {
	return h.ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func (h *host) handshake() string {
	hello := h.ask("initialize", `{"protocolVersion":"2026-07-28","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	h.write(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return hello
}

func (h *host) send(ctx context.Context, content string) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- h.SendPrompt(ctx, domain.Prompt{Content: content}) }()
	synctest.Wait()
	return outcome
}

func (h *host) page(t *testing.T, tools string) *fake.Peer {
	page := fake.Dial(h.backend, "/tools")
	page.SendText(`{"type":"register","ns":"app","tools":` + tools + `}`)
	check.Mentions(t, string(check.Must(page.Receive(t.Context()))), "registered")
	return page
}

// connected runs a test on a fake clock, after the handshake.
func connected(t *testing.T, options mcp.Options, test func(*testing.T, *host)) {
	synctest.Test(t, func(t *testing.T) {
		h := start(t, options)
		h.handshake()
		test(t, h)
	})
}

func TestHandshakeOffersOnlyRevisionsWithChannels(t *testing.T) {
	h := start(t, mcp.Options{Version: "1.2.3"})
	check.Mentions(t, h.ask("server/discover", `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`), `"error"`)
	hello := h.handshake()
	check.Mentions(t, hello, `"protocolVersion":"2025-11-25"`, `"experimental":{"claude/channel":{}}`, `"name":"aiui","version":"1.2.3"`, "file_path")
	var answer struct{ Result struct{ Instructions string } }
	check.OK(t, json.Unmarshal([]byte(hello), &answer))
	if n := len(answer.Result.Instructions); n+len("\n\n")+mcptool.MaxInstructionsLength >= 2048 {
		t.Fatalf("the instructions have %d characters", n)
	}
}

func TestEarlyPromptsWaitInOrderUntilTheHostHasRegisteredTheChannel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := start(t, mcp.Options{})
		impatient, giveUp := context.WithCancel(t.Context())
		first, withdrawn, second := h.send(t.Context(), "first"), h.send(impatient, "withdrawn"), h.send(t.Context(), "second")
		giveUp()
		h.handshake()
		began := time.Now()
		check.Same(t, h.read(), `{"jsonrpc":"2.0","method":"notifications/claude/channel","params":{"content":"first","meta":{}}}`)
		check.Mentions(t, h.read(), "second")
		check.OK(t, <-first)
		check.Same(t, <-withdrawn, context.Canceled)
		check.OK(t, <-second)
		check.Same(t, time.Since(began), 100*time.Millisecond)
	})
}

func TestWriteThatHasBegunIsPendingAndTheRestAreWithdrawn(t *testing.T) {
	connected(t, mcp.Options{}, func(t *testing.T, h *host) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		begun, queued := h.send(ctx, "begun"), h.send(ctx, "queued")
		pending, ok := errors.AsType[*ports.PendingError](<-begun)
		check.Same(t, ok, true)
		check.Same(t, <-queued, context.DeadlineExceeded)
		check.Mentions(t, h.read(), "begun")
		check.OK(t, <-pending.Done)
		check.Mentions(t, h.ask("ping", "{}"), `"result"`)
	})
}

func TestNothingSucceedsOnceTheHostHasGone(t *testing.T) {
	connected(t, mcp.Options{}, func(t *testing.T, h *host) {
		waiting := h.send(t.Context(), "waiting")
		check.OK(t, h.in.Close())
		check.OK(t, <-h.served)
		check.Same(t, (<-waiting).Error(), "the host has gone")
		check.Same(t, (<-h.send(t.Context(), "late")).Error(), "the host has gone")
	})
	connected(t, mcp.Options{}, func(t *testing.T, h *host) {
		check.OK(t, h.out.Close())
		check.Mentions(t, <-h.send(t.Context(), "x"), "closed pipe")
		check.Mentions(t, <-h.served, "writing to the host")
	})
}

func TestBadLinesGetAnErrorAndTheSessionGoesOn(t *testing.T) {
	connected(t, mcp.Options{}, func(t *testing.T, h *host) {
		for line, want := range map[string]string{
			"not json":                 `"2.0","error":{"code":-32700`,
			"{}":                       `"2.0","error":{"code":-32600`,
			"[]":                       `"2.0","error":{"code":-32600`,
			`{"jsonrpc":"2.0","id":7}`: `"id":7,"error":{"code":-32600`,
			`{"jsonrpc":"2.0","id":null,"method":"ping"}`:                                                `"2.0","error":{"code":-32600`,
			`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`:                                                 `"2.0","error":{"code":-32600`,
			`{"jsonrpc":"2.0","id":null,"error":{}}` + "\n" + `{"jsonrpc":"2.0","id":0,"method":"ping"}`: `"id":0,"result":{}`,
			`{"jsonrpc":"2.0","id":8,"method":"nope"}`:                                                   `"id":8,"error":{"code":-32601`,
			strings.Repeat("x", 16<<20+1):                                                                "16 MiB",
			"\r\n\ufeff" + `{"jsonrpc":"2.0","id":9,"method":"ping"}` + "\r":                             `"id":9,"result":{}`,
		} {
			h.write(line)
			check.Mentions(t, h.read(), want)
		}
	})
}

func TestToolFailuresAreResults(t *testing.T) {
	connected(t, mcp.Options{Session: func(context.Context) json.RawMessage { panic("oops") }}, func(t *testing.T, h *host) {
		for _, c := range [][3]string{
			{"channel_info", "{}", "panicked: oops"}, {"reply", `{"prompt_id":"nope","text":"x"}`, "no such prompt"}, {"reply", `{"final":"no"}`, "final"},
			{"page_tools_call", "null", "name"},
		} {
			check.Mentions(t, h.call(c[0], c[1]), `"isError":true`, c[2])
		}
		check.Same(t, h.call("page_tools_list", "{}"), `{"jsonrpc":"2.0","id":"r","result":{"content":[{"type":"text","text":"[]"}]}}`)
	})
}

func TestInboxAndReply(t *testing.T) {
	connected(t, mcp.Options{Inbox: true, Session: func(context.Context) json.RawMessage { return []byte(`{"name":"s"}`) }}, func(t *testing.T, h *host) {
		check.Mentions(t, h.ask("tools/list", "{}"), `"name":"inbox"`, `"anthropic/alwaysLoad":true`)
		check.Mentions(t, h.call("channel_info", "{}"), `\"tag\":\"mine\"`, `\"session\":{\"name\":\"s\"}`)
		sender := fake.Dial(h.backend, "/ws")
		check.Must(sender.Frame(t.Context(), domain.Envelope{Kind: "hello", Format: "text-concat"}, nil))
		id := check.Must(sender.Frame(t.Context(), domain.Envelope{Kind: "data", ThreadID: "t", Fin: true}, []byte(`{"text":"pull me"}`))).PromptID
		check.Mentions(t, h.call("inbox", "{}"), id, "pull me")
		began := time.Now()
		check.Mentions(t, h.call("inbox", `{"waitSeconds":1e9}`), `"text":"[]"`, "To keep watching")
		check.Same(t, time.Since(began), 100*time.Second) // at 120 s the host would move the call to the background
		check.Mentions(t, h.call("reply", `{"prompt_id":"`+id+`","text":"done"}`), `\"final\":true`)
	})
}

func TestPageToolIsAnMCPToolThatTheHostCanCancel(t *testing.T) {
	connected(t, mcp.Options{}, func(t *testing.T, h *host) {
		page := h.page(t, `[{"name":"go","description":"Go"}]`)
		check.Mentions(t, h.read(), "notifications/tools/list_changed")
		check.Mentions(t, h.ask("tools/list", "{}"), `{"description":"Go","inputSchema":{"type":"object"},"name":"app__go"}`)
		h.write(`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"app__go","arguments":{"n":1}}}`)
		check.Mentions(t, string(check.Must(page.Receive(t.Context()))), `"args":{"n":1}`)
		h.write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":5}}`)
		check.Mentions(t, string(check.Must(page.Receive(t.Context()))), `"type":"cancel"`)
		synctest.Wait()
		check.Same(t, h.ask("ping", "{}"), `{"jsonrpc":"2.0","id":"r","result":{}}`) // and no answer to the call came before it
	})
}

func TestUnknownToolAndBadCursorAreProtocolErrors(t *testing.T) {
	connected(t, mcp.Options{}, func(t *testing.T, h *host) {
		const invalidParams = `"id":"r","error":{"code":-32602`
		check.Mentions(t, h.call("inbox", "{}"), invalidParams, "no tool")
		check.Mentions(t, h.call("gone__tool", "{}"), invalidParams, "page_tools_list")
		check.Mentions(t, h.ask("tools/call", "{}"), invalidParams)
		check.Mentions(t, h.ask("tools/list", `{"cursor":"made up"}`), invalidParams, "cursor")
		check.Mentions(t, h.ask("tools/list", `{"cursor":"from:gone__tool"}`), `"tools":[]`)
	})
}

func TestArgumentsAsJSONTextReachThePageAsAnObject(t *testing.T) {
	for args, want := range map[string]string{`" {\"n\":1.50}"`: `{"n":1.50}`, `"{oops"`: `"{oops"`, `"[1]"`: `"[1]"`} {
		connected(t, mcp.Options{}, func(t *testing.T, h *host) {
			page := h.page(t, `[{"name":"go"}]`)
			h.write(`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"page_tools_call","arguments":{"name":"go","args":` + args + `}}}`)
			var call struct{ Args json.RawMessage }
			check.OK(t, json.Unmarshal(check.Must(page.Receive(t.Context())), &call))
			check.Same(t, string(call.Args), want)
		})
	}
}

func TestLimitLineToTheHost(t *testing.T) {
	connected(t, mcp.Options{}, func(t *testing.T, h *host) {
		var tools []string
		for i := range 20 {
			tools = append(tools, fmt.Sprintf(`{"name":"t%02d","inputSchema":{"type":"object","title":"%s"}}`, i, strings.Repeat("<", 200<<10)))
		}
		page := h.page(t, "["+strings.Join(tools, ",")+"]")
		check.Mentions(t, h.read(), "list_changed")
		check.Mentions(t, h.ask("tools/list", "{}"), `"nextCursor":"from:app__t10"`)
		check.Same(t, strings.Count(h.ask("tools/list", `{"cursor":"from:app__t10"}`), `"name":`), 10)

		h.write(`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"app__t00"}}`)
		var call struct{ CallID string }
		check.OK(t, json.Unmarshal(check.Must(page.Receive(t.Context())), &call))
		page.SendText(`{"type":"result","callId":"` + call.CallID + `","ok":true,"value":"` + strings.Repeat(`\\`, 4<<20-50) + `"}`)
		check.Mentions(t, h.read(), `"isError":true`, "16 MiB")
		check.Mentions(t, <-h.send(t.Context(), strings.Repeat("x", 16<<20)), "16 MiB")
	})
}

func FuzzStdioLines(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"page_tools_call","arguments":{"name":"\ud83d","timeoutMs":1e99}}}`)
	f.Add(`{"jsonrpc":"2.0","id":1.5,"method":"tools/list","params":{"cursor":"x"}}` + "\n" + `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	f.Add(`{"jsonrpc":"2.0","id":[],"result":1}` + "\n" + `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":{}}}`)
	f.Fuzz(func(t *testing.T, input string) {
		connected(t, mcp.Options{}, func(t *testing.T, h *host) {
			go func() {
				_, _ = io.WriteString(h.in, input+"\n"+`{"jsonrpc":"2.0","id":"the last request","method":"ping"}`+"\n")
			}()
			for line := ""; !strings.Contains(line, `"id":"the last request"`); {
				if line = h.read(); !json.Valid([]byte(line)) || !strings.HasPrefix(line, `{"jsonrpc":"2.0",`) {
					t.Fatalf("stdout has %q", line)
				}
			}
		})
	})
}
