package mcp

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// handler decodes a tool's arguments, and reports any failure as a result that the model can act on.
func handler[Arguments any](t tools, run func(context.Context, Arguments) ([]domain.Content, error)) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
		defer func() {
			if cause := recover(); cause != nil {
				t.options.Logger.Error("a tool panicked", zap.String("tool", request.Params.Name), zap.Any("cause", cause), zap.Stack("stack"))
				result = failed(fmt.Errorf("the tool panicked: %v", cause))
			}
		}()
		var args Arguments
		if raw := request.Params.Arguments; len(raw) > 0 {
			if err := domain.DecodeJSON(raw, &args); err != nil {
				return failed(fmt.Errorf("bad arguments: %w", err)), nil
			}
		}
		content, err := run(ctx, args)
		if err != nil {
			return failed(err), nil
		}
		return succeeded(content), nil
	}
}

func failed(err error) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprintf("%.100000s", err)}}}
}

func succeeded(content []domain.Content) *sdk.CallToolResult {
	result, size := &sdk.CallToolResult{Content: make([]sdk.Content, len(content))}, 0
	for i, block := range content {
		result.Content[i] = &sdk.TextContent{Text: block.Text}
		if block.Type == "image" {
			result.Content[i] = &sdk.ImageContent{Data: block.Data, MIMEType: block.MIMEType}
		}
		size += len(block.Text) + len(block.Data) + 16
	}
	// Escaping makes a byte six at most, so a smaller result needs no measuring.
	if size > maxLineBytes/8 {
		if encoded, _ := stdjson.Marshal(result); len(encoded) > maxLineBytes-1<<10 {
			return failed(errors.New("the result is over the limit of 16 MiB for one message to the host; ask for less"))
		}
	}
	return result
}

func jsonContent(value any) ([]domain.Content, error) {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))
	return []domain.Content{{Type: "text", Text: string(text)}}, err
}
