package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// Tool is an MCP tool for the model. Make one with [NewTool].
type Tool struct {
	tool mcptool.Tool
	err  error
}

// NewTool makes a tool of a function. Its input schema comes from the struct In:
// fields have their json names, are described by a jsonschema tag, and are required
// unless they are omitempty or omitzero. run gets only arguments that fit, on a
// goroutine for each call, and its error goes to the model. A result that is a
// string goes as it is, []domain.Content as those blocks, and any other as JSON.
//
// In and Out follow the rules of encoding/json.
//
// The name is letters, digits, hyphens and single underscores. A bad tool fails the server's start.
func NewTool[In, Out any](name, description string, run func(context.Context, In) (Out, error)) Tool {
	tool := mcptool.Tool{Name: name, Description: description}
	schema, err := inputSchema[In]()
	if err != nil {
		return Tool{tool, fmt.Errorf("has no usable input type: %w", err)}
	}
	tool.InputSchema, err = json.Marshal(schema.Schema())
	tool.Run = func(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error) {
		var input In
		if err := decodeArguments(arguments, schema, &input); err != nil {
			return nil, fmt.Errorf("bad arguments: %w", err)
		}
		output, err := run(ctx, input)
		if err != nil {
			return nil, err
		}
		return contentOf(output)
	}
	return Tool{tool, err}
}

func inputSchema[In any]() (*jsonschema.Resolved, error) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return nil, err
	}
	if schema.Type != "object" {
		return nil, errors.New("it must be a struct or a map")
	}
	return schema.Resolve(nil)
}

func encodeArguments(arguments any) (json.RawMessage, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, fmt.Errorf("encoding the arguments: %w", err)
	}
	return encoded, nil
}

func decodeArguments(arguments json.RawMessage, schema *jsonschema.Resolved, into any) error {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	var untyped any
	if err := json.Unmarshal(arguments, &untyped); err != nil {
		return err
	}
	if err := schema.Validate(untyped); err != nil {
		return err
	}
	return json.Unmarshal(arguments, into)
}

func contentOf(output any) ([]domain.Content, error) {
	switch output := output.(type) {
	case string:
		return []domain.Content{{Type: "text", Text: output}}, nil
	case []domain.Content:
		return output, nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(output); err != nil {
		return nil, fmt.Errorf("the tool ran, and its result cannot be sent: %w", err)
	}
	return []domain.Content{{Type: "text", Text: strings.TrimSpace(text.String())}}, nil
}

// check returns an error that completes "the tool …".
func (t Tool) check(nameLimit int) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	name := t.tool.Name
	// Two underscores mark a page's tool.
	if name == "" || len(name) > nameLimit || strings.Trim(name, allowed) != "" || strings.Contains(name, "__") {
		return fmt.Errorf("needs a name of 1 to %d letters, digits, hyphens and single underscores", nameLimit)
	}
	return t.err
}
