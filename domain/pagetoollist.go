package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const maxDescriptionBytes = 2000

// ListedTool is a page tool as an MCP tool of its own, in a form that the host accepts.
type ListedTool struct {
	Name        string
	Description string
	InputSchema json.RawMessage
	// NS and PageName are the names that the page gave it.
	NS, PageName string
}

// listedName returns a tool's MCP name, which is normally ns__tool. If that is too long, has
// characters that the host refuses, or could be split into ns and tool in another way, it is
// made to fit and ends in a digest, so that different tools keep different names.
//
// Users put these names in their permissions, so a name depends on nothing but the arguments.
func listedName(ns, tool string, limit int) string {
	joined := ns + "__" + tool
	reduced := strings.Map(func(c rune) rune {
		if c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			return c
		}
		return '_'
	}, joined)
	if reduced == joined && len(joined) <= limit && strings.Index(joined, "__") == len(ns) {
		return joined
	}
	sum := sha256.Sum256([]byte(ns + "\x00" + tool))
	suffix := "_" + hex.EncodeToString(sum[:5])
	return units.Head(reduced, limit-len(suffix)) + suffix
}
