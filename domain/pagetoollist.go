package domain

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"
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

// Listed returns the tools of connected pages, and of those that may be
// reloading, sorted by name. Where pages share a tool, the first to arrive describes it.
func (d *PageToolDirectory) Listed(now time.Time) []ListedTool {
	d.forgetDeparted(now)
	var listed []ListedTool
	taken := map[string]bool{}
	for _, o := range slices.Concat(d.offers, d.departed) {
		for i, tool := range o.Tools {
			name := listedName(o.NS, tool.Name, d.nameLimit)
			if o.schemas[i] == nil || taken[name] {
				continue
			}
			taken[name] = true
			listed = append(listed, ListedTool{
				Name: name, Description: cut(tool.Description, maxDescriptionBytes), InputSchema: o.schemas[i].JSON,
				NS: o.NS, PageName: tool.Name,
			})
		}
	}
	slices.SortFunc(listed, func(a, b ListedTool) int { return cmp.Compare(a.Name, b.Name) })
	return listed
}

// listedName depends on nothing but its arguments, so a name is the same in
// every session. One that had to change, or could be read two ways, ends in a digest.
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
	return cut(reduced, limit-len(suffix)) + suffix
}
