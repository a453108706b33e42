package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/schema"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// PageTool is a tool as its page declared it.
type PageTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitzero"`
	InputSchema json.RawMessage `json:"inputSchema,omitzero"`
}

// Registration is one page's tools in one namespace.
type Registration struct {
	ClientID string          `json:"clientId"`
	NS       string          `json:"ns"`
	URL      string          `json:"url,omitzero"`
	Tab      json.RawMessage `json:"tab,omitzero"`
	Source   json.RawMessage `json:"source,omitzero"`
	Hash     string          `json:"hash"`
	Tools    []PageTool      `json:"tools"`
	// RegisteredAt is an RFC 3339 time.
	RegisteredAt string `json:"registeredAt"`
}

// offer is a registration with what the directory has worked out about it.
type offer struct {
	Registration
	page      *page
	schemas   []*schema.Schema // in the order of Tools; nil where the host would reject the schema
	bytes     int              // the size of the register message
	arrivedAt time.Time
	leftAt    time.Time // zero while the page is connected
}

// readOffer reads a register message of size bytes. The offer has no page yet.
func readOffer(message rawjson.Object, size int) (*offer, error) {
	o := &offer{bytes: size, Registration: Registration{
		NS:     message.Get("ns").Text(),
		URL:    message.Get("url").Text(),
		Tab:    cloneUnlessAbsent(message.Get("tab")),
		Source: cloneUnlessAbsent(message.Get("source")),
		Hash:   message.Get("hash").Text(),
	}}
	if o.NS == "" {
		return nil, errors.New(`a register needs an "ns" that is a non-empty string`)
	}
	tools, err := declaredTools(message.Get("tools"))
	if err != nil {
		return nil, err
	}
	if len(tools) > maxToolsPerPage {
		return nil, tooManyTools()
	}
	o.Tools = tools
	return o, nil
}

func tooManyTools() error { return overLimit("a page may have %s tools", units.Count(maxToolsPerPage)) }

// compileSchemas fills o.schemas, and returns an error that names each tool whose schema the
// host would reject. Such a tool can still be called, but is not listed.
func (o *offer) compileSchemas() error {
	var problems []error
	o.schemas = make([]*schema.Schema, len(o.Tools))
	for i, tool := range o.Tools {
		compiled, err := schema.Compile(tool.InputSchema)
		o.schemas[i] = compiled
		if err != nil {
			problems = append(problems, fmt.Errorf("the tool %.100q is not listed, since its inputSchema %w", tool.Name, err))
		}
	}
	return errors.Join(problems...)
}

// declaredTools reads the "tools" of a register message. Each needs a name of its own.
func declaredTools(list rawjson.Value) ([]PageTool, error) {
	var tools []PageTool
	if list.Absent() {
		return nil, errors.New(`a register needs "tools", an array`)
	}
	if err := DecodeJSON(list, &tools); err != nil {
		return nil, fmt.Errorf(`"tools" must be an array of {name, description?, inputSchema?}: %w`, err)
	}
	seen := map[string]bool{}
	for i, tool := range tools {
		if tool.Name == "" {
			return nil, fmt.Errorf("tool %d has no name", i)
		}
		if seen[tool.Name] {
			return nil, fmt.Errorf("the tool %.100q is declared twice", tool.Name)
		}
		seen[tool.Name] = true
		if rawjson.Value(tool.InputSchema).Absent() {
			tools[i].InputSchema = nil
		}
	}
	return tools, nil
}
