package pagetools

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/schema"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// offer is a registration with what the directory has worked out about it.
type offer struct {
	domain.Registration
	page      *page
	tabID     string
	schemas   []*schema.Schema // in the order of Tools; nil where the host would reject the schema
	bytes     int              // the size of the register message
	arrivedAt time.Time
	leftAt    time.Time // zero while the page is connected
}

// readOffer reads a register message of size bytes. The offer has no page yet.
func readOffer(message rawjson.Object, size int) (*offer, error) {
	o := &offer{bytes: size, tabID: message.Get("tabId").Text(), Registration: domain.Registration{
		NS:     message.Get("ns").Text(),
		URL:    mask.Addresses().Line(message.Get("url").Text()),
		Tab:    mask.Addresses().JSON(message.Get("tab").Clone()),
		Source: message.Get("source").Clone(),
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

func tooManyTools() error {
	return fmt.Errorf("%w: a page may have %s tools", domain.ErrLimit, units.Count(maxToolsPerPage))
}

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
func declaredTools(list rawjson.Value) ([]domain.PageTool, error) {
	var tools []domain.PageTool
	if list.Absent() {
		return nil, errors.New(`a register needs "tools", an array`)
	}
	if err := domain.DecodeJSON(list, &tools); err != nil {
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

const maxDescriptionBytes = 2000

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
