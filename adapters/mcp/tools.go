package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	longestWait = 10 * time.Minute
	// maxInboxResultChars is well above the 64 KiB that one fetch returns.
	maxInboxResultChars = 100_000
	noArguments         = `{"type":"object","properties":{}}`
)

func (t *toolbox) builtInTools() []tool {
	alwaysLoad := sdk.Meta{"anthropic/alwaysLoad": true} // else the host hides a tool behind its search, and the model does not use it
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true}

	tools := []tool{{Tool: &sdk.Tool{
		Name:        "channel_info",
		Description: "Describe this channel server: its tag, port, process and folder. Senders reach it at http://127.0.0.1:<port>.",
		InputSchema: json.RawMessage(noArguments),
		Annotations: readOnly,
	}, run: decoding(t.channelInfo)}, {Tool: &sdk.Tool{
		Name:        "reply",
		Description: `Answer a channel prompt that has reply="expected". Its sender sees only what you send here.`,
		InputSchema: json.RawMessage(`{"type":"object","properties":{
			"prompt_id":{"type":"string","description":"The prompt's prompt_id."},
			"text":{"type":"string","description":"The answer, or a progress note."},
			"final":{"type":"boolean","description":"False for a progress note. Default true."}
			},"required":["prompt_id","text"]}`),
		Meta: alwaysLoad,
	}, run: decoding(t.reply)}, {Tool: &sdk.Tool{
		Name:        "page_tools_list",
		Description: "List the connected browser pages and the tools that each offers, with their schemas.",
		InputSchema: json.RawMessage(noArguments),
		Annotations: readOnly,
	}, run: decoding(t.pageToolsList)}, {Tool: &sdk.Tool{
		Name:        "page_tools_call",
		Description: "Run a tool in a connected browser page. If several pages offer it, the one last in focus runs it, unless ns or clientId chooses.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{
			"name":{"type":"string","description":"The tool's name, as in page_tools_list."},
			"args":{"type":"object","description":"The tool's arguments."},
			"ns":{"type":"string","description":"Only this namespace."},
			"clientId":{"type":"string","description":"Only this page."},
			"timeoutMs":{"type":"number","description":"Default 60000, at most 600000."}
			},"required":["name"]}`),
	}, run: decoding(t.pageToolsCall)}}
	if t.options.Inbox {
		tools = append(tools, tool{Tool: &sdk.Tool{
			Name: "inbox",
			Description: "Fetch the next queued prompt, which is handed over once. Do what it asks, and if it has " +
				`reply="expected" answer with the reply tool: a page never sees your last message. Only then call again. ` +
				"To check the inbox, go on until the list is empty. " + keepWatching,
			InputSchema: json.RawMessage(`{"type":"object","properties":{
				"waitSeconds":{"type":"number","description":"How long to wait if none is queued. Default 0. A long wait may end early, with an empty list."}
				}}`),
			// Past its default of about 50,000 characters, the host would show the model only a preview.
			Meta: sdk.Meta{"anthropic/alwaysLoad": true, "anthropic/maxResultSizeChars": maxInboxResultChars},
		}, run: decoding(t.inbox)})
	}
	return tools
}

func (t *toolbox) channelInfo(ctx context.Context, _ struct{}) ([]domain.Content, error) {
	info := struct {
		domain.ServerInfo
		Session json.RawMessage `json:"session,omitzero"`
	}{ServerInfo: t.backend.Info()}
	if t.options.Session != nil {
		info.Session = t.options.Session(ctx)
	}
	return jsonContent(info)
}

type replyArguments struct {
	PromptID string `json:"prompt_id"`
	Text     string `json:"text"`
	Final    *bool  `json:"final"`
}

func (t *toolbox) reply(_ context.Context, args replyArguments) ([]domain.Content, error) {
	reply := domain.Reply{Text: args.Text, Final: args.Final == nil || *args.Final}
	if err := t.backend.Reply(args.PromptID, reply); err != nil {
		return nil, err
	}
	return jsonContent(map[string]bool{"ok": true, "final": reply.Final})
}

func (t *toolbox) pageToolsList(context.Context, struct{}) ([]domain.Content, error) {
	return jsonContent(t.backend.PageTools())
}

type callArguments struct {
	Name      string          `json:"name"`
	Args      json.RawMessage `json:"args"`
	NS        string          `json:"ns"`
	ClientID  string          `json:"clientId"`
	TimeoutMs float64         `json:"timeoutMs"`
}

func (t *toolbox) pageToolsCall(ctx context.Context, args callArguments) ([]domain.Content, error) {
	if args.Name == "" {
		return nil, errors.New(`"name" is required; page_tools_list shows the tools`)
	}
	return t.backend.CallPageTool(ctx, domain.ToolCall{
		Name: args.Name, NS: args.NS, ClientID: args.ClientID, Args: unquoteObject(args.Args), Timeout: duration(args.TimeoutMs, time.Millisecond),
	})
}

// unquoteObject returns the object that a JSON string spells out, as models often
// write a nested argument. Any other value is returned as it is.
func unquoteObject(value json.RawMessage) json.RawMessage {
	var text string
	var object struct{}
	if jsontext.Value(value).Kind() != '"' || domain.DecodeJSON(value, &text) != nil {
		return value
	}
	if inner := []byte(text); jsontext.Value(inner).Kind() == '{' && domain.DecodeJSON(inner, &object) == nil {
		return inner
	}
	return value
}

type inboxArguments struct {
	WaitSeconds float64 `json:"waitSeconds"`
}

func (t *toolbox) inbox(ctx context.Context, args inboxArguments) ([]domain.Content, error) {
	prompts, err := t.backend.FetchInbox(ctx, min(duration(args.WaitSeconds, time.Second), longestInboxWait()))
	if err != nil {
		return nil, err
	}
	if len(prompts) > 0 {
		t.cancels.onCancel(ctx, func() { t.backend.ReturnToInbox(prompts) })
	}
	content, err := jsonContent(prompts)
	if len(prompts) == 0 && args.WaitSeconds > 0 {
		content = append(content, domain.Content{Type: "text", Text: "No prompt has come. If the user has written, see to that first. " + keepWatching})
	}
	return content, err
}

const keepWatching = "To keep watching it, call with waitSeconds 600, and again each time that the list is empty, until the user says otherwise."

// longestInboxWait ends a call before Claude Code would move it to the background. From there, a
// prompt would arrive HTML-escaped, and in a turn whose steps and last message cannot be tied to it.
func longestInboxWait() time.Duration {
	limit := 2 * time.Minute
	if milliseconds, err := strconv.Atoi(os.Getenv("CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS")); err == nil && milliseconds > 0 {
		limit = time.Duration(milliseconds) * time.Millisecond
	}
	return limit - limit/6
}

func duration(count float64, unit time.Duration) time.Duration {
	return time.Duration(min(max(count*float64(unit), 0), float64(longestWait)))
}
