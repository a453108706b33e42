package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// listPageBytes keeps one page of tools/list under the line limit, however its text is escaped.
const listPageBytes = 2 << 20

// withPageTools serves page tools from the backend's list as it is now. They are
// not added to the SDK, which panics on some schemas and announces changes that are none.
func (t tools) withPageTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch request := request.(type) {
		case *sdk.ListToolsRequest:
			return t.list(ctx, method, request, next)
		case *sdk.CallToolRequest:
			if name := request.Params.Name; isPageTool(name) {
				return handler(t, func(ctx context.Context, args json.RawMessage) ([]domain.Content, error) {
					return t.callListed(ctx, name, args)
				})(ctx, request)
			}
		}
		return next(ctx, method, request)
	}
}

func isPageTool(name string) bool {
	return !slices.Contains([]string{"channel_info", "reply", "inbox", "page_tools_list", "page_tools_call"}, name)
}

// list uses the name of the next tool as its cursor.
func (t tools) list(ctx context.Context, method string, request *sdk.ListToolsRequest, builtIn sdk.MethodHandler) (sdk.Result, error) {
	listed, result := t.backend.ListedTools(), &sdk.ListToolsResult{Tools: []*sdk.Tool{}}
	if request.Params != nil && request.Params.Cursor != "" {
		start, _ := find(listed, request.Params.Cursor)
		listed = listed[start:]
	} else {
		first, err := builtIn(ctx, method, request)
		if err != nil {
			return nil, err
		}
		result = first.(*sdk.ListToolsResult)
	}
	size := 0
	for _, tool := range listed {
		if size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema); size > listPageBytes {
			result.NextCursor = tool.Name
			break
		}
		result.Tools = append(result.Tools, &sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema})
	}
	return result, nil
}

func (t tools) callListed(ctx context.Context, name string, args json.RawMessage) ([]domain.Content, error) {
	listed := t.backend.ListedTools()
	i, found := find(listed, name)
	if !found {
		return nil, fmt.Errorf("there is no tool %.100q; if a page offered it, that page has left. page_tools_list shows what exists", name)
	}
	return t.backend.CallPageTool(ctx, domain.ToolCall{NS: listed[i].NS, Name: listed[i].PageName, Args: args})
}

func find(listed []domain.ListedTool, name string) (int, bool) {
	return slices.BinarySearchFunc(listed, name, func(tool domain.ListedTool, name string) int { return strings.Compare(tool.Name, name) })
}
