package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// listPageBytes keeps one page of tools/list under the line limit, however its text is escaped.
const listPageBytes = 2 << 20

// cursorPrefix tells our cursors from any other text. The rest is the name of the next page
// tool, which marks a place in the list even if that tool has gone since.
const cursorPrefix = "from:"

// toolbox answers tools/list and tools/call from the server's own tools and the
// pages' tools as they are now. None is added to the SDK, which panics on some
// schemas and announces changes that are none.
type toolbox struct {
	backend Backend
	options Options
	// tools holds the built-in ones, and then the backend's additions.
	tools   []tool
	cancels *cancellations
}

type tool struct {
	*sdk.Tool
	run    runner
	caller mcptool.Caller
}

type runner func(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error)

func newToolbox(backend Backend, options Options, cancels *cancellations) *toolbox {
	t := &toolbox{backend: backend, options: options, cancels: cancels}
	t.tools = t.builtInTools()
	for _, added := range backend.AddedTools() {
		t.tools = slices.DeleteFunc(t.tools, func(earlier tool) bool { return earlier.Name == added.Name })
		listing := &sdk.Tool{Name: added.Name, Description: added.Description, InputSchema: added.InputSchema}
		if added.Caller == mcptool.Mod { // a mod can call only a listed tool, and this hides it from the model
			listing.Meta = sdk.Meta{"ui": map[string]any{"visibility": []string{"app"}}, "anthropic/maxResultSizeChars": maxLineBytes}
		}
		t.tools = append(t.tools, tool{listing, t.loggingFailures(added), added.Caller})
	}
	return t
}

// loggingFailures is for an embedder's tools, which may keep no log of their own. The model alone would hear of the error.
func (t *toolbox) loggingFailures(added mcptool.Tool) runner {
	if added.Caller != mcptool.Model {
		return added.Run // a hook's error may quote what the user typed
	}
	return func(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error) {
		content, err := added.Run(ctx, arguments)
		if err != nil {
			t.options.Logger.Warn("tool failed", zap.String("tool", added.Name), zap.String("error", fmt.Sprintf("%.1000s", err)))
		}
		return content, err
	}
}

func (t *toolbox) middleware(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch request := request.(type) {
		case *sdk.ListToolsRequest:
			return t.list(request.Params)
		case *sdk.CallToolRequest:
			run, err := t.runnerFor(request.Params)
			if err != nil {
				return nil, err
			}
			return t.call(context.WithValue(ctx, requestIDKey{}, request.ID), run, request.Params), nil
		}
		return next(ctx, method, request)
	}
}

func (t *toolbox) list(params *sdk.ListToolsParams) (sdk.Result, error) {
	listed, result := t.backend.ListedTools(), &sdk.ListToolsResult{Tools: []*sdk.Tool{}, Cacheable: sdk.Cacheable{CacheScope: "private"}}
	if params != nil && params.Cursor != "" {
		name, ours := strings.CutPrefix(params.Cursor, cursorPrefix)
		if !ours {
			return nil, invalidParams("the cursor %.100q did not come from this server", params.Cursor)
		}
		start, _ := find(listed, name)
		listed = listed[start:]
	} else {
		for _, tool := range t.tools {
			if tool.caller != mcptool.Hook {
				result.Tools = append(result.Tools, tool.Tool)
			}
		}
	}
	size := 0
	for _, tool := range listed {
		size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
		if size > listPageBytes {
			result.NextCursor = cursorPrefix + tool.Name
			break
		}
		result.Tools = append(result.Tools, &sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema})
	}
	return result, nil
}

func (t *toolbox) call(ctx context.Context, run runner, params *sdk.CallToolParamsRaw) (result *sdk.CallToolResult) {
	defer func() {
		if cause := recover(); cause != nil {
			t.options.Logger.Error("a tool panicked", zap.String("tool", params.Name), zap.Any("cause", cause), zap.Stack("stack"))
			result = failed(fmt.Errorf("the tool panicked: %v", cause))
		}
	}()
	content, err := run(ctx, params.Arguments)
	if err != nil {
		return failed(err)
	}
	return succeeded(content)
}

// runnerFor finds the tool that a request names. A failure to do so is an error
// of the protocol, where a tool's own failure is a result.
func (t *toolbox) runnerFor(params *sdk.CallToolParamsRaw) (runner, error) {
	name := params.Name
	useID, hasUseID := params.Meta["claudecode/toolUseId"].(string)
	byModel := hasUseID && !strings.HasPrefix(useID, "toolu_plugin_")
	for _, tool := range t.tools {
		// The model must not forge a hook's report, nor take the relay's prompts.
		if tool.Name == name && (tool.caller == mcptool.Model || !byModel) {
			return tool.run, nil
		}
	}
	listed := t.backend.ListedTools()
	i, found := find(listed, name)
	if !found {
		return nil, invalidParams("there is no tool %.100q; if a page offered it, that page has left. page_tools_list shows what exists", name)
	}
	return func(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error) {
		return t.backend.CallPageTool(ctx, domain.ToolCall{NS: listed[i].NS, Name: listed[i].PageName, Args: arguments})
	}, nil
}

func invalidParams(format string, args ...any) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf(format, args...)}
}

// decoding gives a built-in tool its arguments as a Go value.
func decoding[Arguments any](run func(context.Context, Arguments) ([]domain.Content, error)) runner {
	return func(ctx context.Context, raw json.RawMessage) ([]domain.Content, error) {
		var arguments Arguments
		if len(raw) > 0 {
			if err := domain.DecodeJSON(raw, &arguments); err != nil {
				return nil, fmt.Errorf("bad arguments: %w", err)
			}
		}
		return run(ctx, arguments)
	}
}

func find(listed []domain.ListedTool, name string) (int, bool) {
	return slices.BinarySearchFunc(listed, name, func(tool domain.ListedTool, name string) int { return strings.Compare(tool.Name, name) })
}
