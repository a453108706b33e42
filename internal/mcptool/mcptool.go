// Package mcptool is what the MCP adapter and the features that add tools to it have in common.
package mcptool

import (
	"context"
	"encoding/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// MaxInstructionsLength is the room that the channel's own instructions leave for
// added lines, in characters. The host cuts all of them together at 2,048.
const MaxInstructionsLength = 300

// Caller says whom a tool is for. The model neither sees nor may call a tool that is another's.
type Caller int

// The callers.
const (
	Model Caller = iota
	Hook
	// Mod is a plugin's code that runs inside Claude Code.
	Mod
)

// Tool is an MCP tool.
type Tool struct {
	Name        string
	Description string
	InputSchema json.RawMessage
	Caller      Caller
	// Run gets a goroutine for each call, and a context that ends if the host cancels. Its error goes to the model.
	Run func(ctx context.Context, arguments json.RawMessage) ([]domain.Content, error)
}
