package mcp

import (
	stdjson "encoding/json"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// failed reports an error as a result, which the model can act on.
func failed(err error) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprintf("%.100000s", err)}}}
}

func succeeded(content []domain.Content) *sdk.CallToolResult {
	result, size := &sdk.CallToolResult{Content: make([]sdk.Content, len(content))}, 0
	for i, part := range content {
		result.Content[i] = &sdk.TextContent{Text: part.Text}
		if part.Type == "image" {
			result.Content[i] = &sdk.ImageContent{Data: part.Data, MIMEType: part.MIMEType}
		}
		size += len(part.Text) + len(part.Data) + 16
	}
	// Escaping makes a byte six at most, so a smaller result needs no measuring.
	if size > maxLineBytes/8 && encodedSize(result) > maxLineBytes-1<<10 {
		return failed(fmt.Errorf("the result is over the limit of %s for one message to the host; ask for less", units.Bytes(maxLineBytes)))
	}
	return result
}

// encodedSize encodes as the SDK does.
func encodedSize(result *sdk.CallToolResult) int {
	var size byteCounter
	encoder := stdjson.NewEncoder(&size)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result) // strings and bytes always encode
	return int(size)
}

type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}

func jsonContent(value any) ([]domain.Content, error) {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))
	return []domain.Content{{Type: "text", Text: string(text)}}, err
}
