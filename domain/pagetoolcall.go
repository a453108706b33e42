package domain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// ToolCall asks a page to run a tool. NS and ClientID narrow the choice of page.
type ToolCall struct {
	Name     string
	NS       string
	ClientID string
	Args     json.RawMessage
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

// ToolRoute is the registration that a call goes to.
type ToolRoute struct {
	offer *offer
	tool  int // an index into offer.Tools
}

// Check validates a call's arguments. It reads only what never changes, so it is safe to call
// while another goroutine uses the directory.
func (r ToolRoute) Check(args json.RawMessage) error {
	if err := rawjson.CheckRelayable(args); err != nil {
		return fmt.Errorf("bad arguments: %w", err)
	}
	if schema := r.offer.schemas[r.tool]; schema != nil {
		if err := schema.Validate(args); err != nil {
			return fmt.Errorf("the arguments do not fit the tool's inputSchema: %w", err)
		}
	}
	return nil
}

// matchingRoutes returns a route to each of the offers that could take the call, in their
// order.
func matchingRoutes(offers []*offer, call ToolCall) []ToolRoute {
	var routes []ToolRoute
	for _, o := range offers {
		if (call.NS != "" && call.NS != o.NS) || (call.ClientID != "" && call.ClientID != o.ClientID) {
			continue
		}
		if i := slices.IndexFunc(o.Tools, func(tool PageTool) bool { return tool.Name == call.Name }); i >= 0 {
			routes = append(routes, ToolRoute{o, i})
		}
	}
	return routes
}

func ambiguityError(call ToolCall, candidates []ToolRoute) error {
	var choices strings.Builder
	for _, r := range candidates {
		fmt.Fprintf(&choices, "\nclientId %s, ns %.100q, url %.200q", r.offer.ClientID, r.offer.NS, r.offer.URL)
	}
	return fmt.Errorf("several pages offer %.100q. Use page_tools_call with the clientId and ns of one:%s", call.Name, choices.String())
}
