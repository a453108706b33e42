package schema

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Generators such as zod, TypeBox and pydantic write some schemas in forms that the host
// refuses. Each rewrite here gives a form that it takes, and that allows the same arguments.

// maxRewrittenBytes leaves room for a definition to be copied to the root, and for references to be spelled out.
const maxRewrittenBytes = 4 * maxBytes

// tupleKeywords maps the keywords of a draft-07 tuple to those of draft 2020-12.
var tupleKeywords = map[string]string{"items": "prefixItems", "additionalItems": "items"}

func (t *tree) updateTuple(n *node) {
	if items := n.keywords["items"]; is[[]any](items) && !n.has("prefixItems") {
		n.keywords["prefixItems"] = items
		delete(n.keywords, "items")
		if n.has("additionalItems") {
			n.keywords["items"] = n.keywords["additionalItems"]
			delete(n.keywords, "additionalItems")
		}
		n.wasTuple, t.outdated = true, true
	}
	if items, isList := n.keywords["prefixItems"].([]any); isList && len(items) == 0 {
		delete(n.keywords, "prefixItems")
		t.outdated = true
	}
}

// unwrapRootReference turns a root of allOf: [{$ref}], which is how draft-07 gives a reference a description, into a plain $ref.
func unwrapRootReference(root map[string]any) {
	all := asList(root["allOf"])
	if len(all) != 1 || root["type"] != nil || root["$ref"] != nil {
		return
	}
	if only := asMembers(all[0]); len(only) == 1 && only["$ref"] != nil {
		root["$ref"] = only["$ref"]
		delete(root, "allOf")
	}
}

// rewrite edits the document into the form for the host, and returns it encoded.
func (t *tree) rewrite() ([]byte, error) {
	tooLong := fmt.Errorf("is over the limit of %s once rewritten as draft 2020-12", units.Bytes(maxRewrittenBytes))
	referenceBytes := 0
	for _, n := range t.nodes {
		// Each reference becomes a pointer from the root, so that it means the same wherever it is copied.
		for _, keyword := range []string{"$schema", "$id", "$anchor", "$dynamicAnchor"} {
			delete(n.keywords, keyword)
		}
		if n.target == nil {
			continue
		}
		referenceBytes += n.target.locationBytes
		if referenceBytes > maxRewrittenBytes {
			return nil, tooLong
		}
		n.keywords["$ref"] = "#" + (&url.URL{Fragment: strings.TrimPrefix(n.target.location(), "#")}).EscapedFragment()
	}
	root := t.root()
	for target := root.target; target != nil && target.keywords != nil && onlyRefers(root.keywords); target = target.target {
		delete(root.keywords, "$ref")
		for keyword, value := range target.keywords {
			if !root.has(keyword) && keyword != "$defs" && keyword != "definitions" {
				root.keywords[keyword] = value
			}
		}
	}
	if !root.has("type") {
		root.keywords["type"] = "object" // arguments always are one
	}
	encoded, err := rawjson.Marshal(root.keywords)
	if len(encoded) > maxRewrittenBytes {
		return nil, tooLong
	}
	return encoded, err
}

// onlyRefers reports whether a subschema asks nothing of a value but through its $ref.
func onlyRefers(keywords map[string]any) bool {
	neutral := []string{"$ref", "$defs", "definitions", "$comment", "title", "description", "default", "examples", "deprecated"}
	for keyword := range keywords {
		if !slices.Contains(neutral, keyword) {
			return false
		}
	}
	return true
}
