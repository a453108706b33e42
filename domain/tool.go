package domain

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Tab names a browser tab, and stays the same through its reloads. The zero value names none.
type Tab struct{ origin, id string }

// NewTab returns the tab for an id that a page has chosen. With the page's true origin in it, no other origin can claim it.
func NewTab(origin, id string) Tab {
	if id == "" {
		return Tab{}
	}
	const maxIDBytes = 64
	return Tab{origin, strings.Clone(units.Head(id, maxIDBytes))}
}

// ToolCall asks a page to run a tool. NS and ClientID narrow the choice of page.
type ToolCall struct {
	Name     string
	NS       string
	ClientID string
	Args     json.RawMessage
	// Tab sent the prompt that Claude works on. Unless ClientID is set, it gets the calls of its own tools.
	Tab Tab
	// Timeout is 60 seconds if zero, and at most 10 minutes.
	Timeout time.Duration
}

// Content is one block of a tool's result: text, or an image.
type Content struct {
	// Type is "text" or "image".
	Type     string `json:"type"`
	Text     string `json:"text,omitzero"`
	Data     []byte `json:"data,omitzero"`
	MIMEType string `json:"mimeType,omitzero"`
}

// PageTool is a tool as its page declared it.
type PageTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitzero"`
	InputSchema json.RawMessage `json:"inputSchema,omitzero"`
}

// Registration is one page's tools in one namespace.
type Registration struct {
	ClientID string `json:"clientId"`
	NS       string `json:"ns"`
	// Origin is the page's as the browser gave it, or empty for a program. URL is only the page's own word.
	Origin string          `json:"origin,omitzero"`
	URL    string          `json:"url,omitzero"`
	Tab    json.RawMessage `json:"tab,omitzero"`
	Source json.RawMessage `json:"source,omitzero"`
	Hash   string          `json:"hash"`
	Tools  []PageTool      `json:"tools"`
	// RegisteredAt is an RFC 3339 time.
	RegisteredAt string `json:"registeredAt"`
}

// ListedTool is a page tool as an MCP tool of its own, in a form that the host accepts.
type ListedTool struct {
	Name        string
	Description string
	InputSchema json.RawMessage
	// NS and PageName are the names that the page gave it.
	NS, PageName string
}

// PageToolsSummary is the page tools' part of [Health].
type PageToolsSummary struct {
	Clients    int `json:"clients"`
	Namespaces int `json:"namespaces"`
	Tools      int `json:"tools"`
}
