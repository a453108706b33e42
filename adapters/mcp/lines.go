package mcp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// The SDK's own encoding passes over a message several times, and has no way to send a custom notification.

func promptLine(prompt domain.Prompt) []byte {
	line := make([]byte, 0, 160+len(prompt.Content)+len(prompt.Content)/16)
	line = append(line, `{"jsonrpc":"2.0","method":"notifications/claude/channel","params":{"content":`...)
	line = append(quote(line, prompt.Content), `,"meta":{`...)
	keys := make([]string, 0, 8)
	for key := range prompt.Meta {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	for i, key := range keys {
		if i > 0 {
			line = append(line, ',')
		}
		line = quote(append(quote(line, key), ':'), prompt.Meta[key])
	}
	return append(line, "}}}\n"...)
}

func messageLine(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil {
		line, err := jsonrpc.EncodeMessage(message)
		return append(line, '\n'), err
	}
	line := appendID(append(make([]byte, 0, 64+len(response.Result)), `{"jsonrpc":"2.0","id":`...), response.ID)
	line = append(append(line, `,"result":`...), response.Result...)
	return append(line, "}\n"...), nil
}

// errorLine leaves out an id that could not be read: MCP, unlike JSON-RPC, does not allow null.
func errorLine(id jsonrpc.ID, code int, message string) []byte {
	line := []byte(`{"jsonrpc":"2.0"`)
	if id.IsValid() {
		line = appendID(append(line, `,"id":`...), id)
	}
	line = fmt.Appendf(line, `,"error":{"code":%d,"message":`, code)
	return append(quote(line, message), "}}\n"...)
}

func appendID(line []byte, id jsonrpc.ID) []byte {
	switch id := id.Raw().(type) {
	case int64:
		return strconv.AppendInt(line, id, 10)
	case string:
		return quote(line, id)
	}
	return append(line, "null"...)
}

func quote(line []byte, text string) []byte {
	line, _ = jsontext.AppendQuote(line, text) // invalid UTF-8 is replaced
	return line
}

// parseLine returns the request on a line, or nil for a response, since this
// server asks the host nothing. With an error it returns the id to refuse, if any.
func parseLine(line []byte) (*jsonrpc.Request, jsonrpc.ID, error) {
	var wire struct {
		Version string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Method  string         `json:"method"`
		Params  jsontext.Value `json:"params"`
		Result  jsontext.Value `json:"result"`
		Error   jsontext.Value `json:"error"`
	}
	err := domain.DecodeJSON(line, &wire)
	id := parseID(wire.ID)
	switch {
	case err != nil:
		return nil, id, err
	case wire.ID != nil && !id.IsValid() && wire.Error == nil: // answering an error could go on for ever
		return nil, id, errors.New("an id is a string or an integer")
	case wire.Version != "2.0":
		return nil, id, errors.New(`"jsonrpc" must be "2.0"`)
	case wire.Method != "":
		return &jsonrpc.Request{ID: id, Method: wire.Method, Params: []byte(wire.Params)}, id, nil
	case wire.Result == nil && wire.Error == nil:
		return nil, id, errors.New(`a request needs a "method"`)
	}
	return nil, id, nil
}

// parseID returns the zero id for anything but a string, or an integer that an answer can repeat exactly.
func parseID(raw jsontext.Value) (id jsonrpc.ID) {
	if raw.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, raw) // half a surrogate pair is replaced
		id, _ = jsonrpc.MakeID(string(text))
	} else if number, err := strconv.ParseFloat(string(raw), 64); err == nil && number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		id, _ = jsonrpc.MakeID(number)
	}
	return id
}
