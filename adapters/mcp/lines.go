package mcp

import (
	"errors"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// promptLine is encoded here since the SDK has no way to send a custom notification.
func promptLine(prompt domain.Prompt) []byte {
	type params struct {
		Content string            `json:"content"`
		Meta    map[string]string `json:"meta"`
	}
	notification := struct {
		Version string `json:"jsonrpc"`
		Method  string `json:"method"`
		Params  params `json:"params"`
	}{"2.0", "notifications/claude/channel", params{prompt.Content, prompt.Meta}}
	// Strings always encode, since invalid UTF-8 is replaced.
	line, _ := json.Marshal(notification, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return append(line, '\n')
}

func messageLine(message jsonrpc.Message) ([]byte, error) {
	line, err := jsonrpc.EncodeMessage(message)
	return append(line, '\n'), err
}

// errorLine leaves out an id that could not be read: MCP, unlike JSON-RPC, does not allow null.
func errorLine(id jsonrpc.ID, code int, message string) []byte {
	line, _ := messageLine(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: int64(code), Message: message}}) // it always encodes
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
