package schema

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

// maxExpansion bounds how many subschemas may apply to one value once references are followed.
const maxExpansion = 10_000

// walker checks a schema against draft 2020-12, and edits it into one that the
// validator library can run without looping.
type walker struct {
	// sameValue maps each subschema's location, such as "#/$defs/a", to those that it applies to
	// the same value, through $ref, allOf and the like. A circle in this graph would never end.
	sameValue  map[string][]string
	expansions map[string]int // the results of expansion so far
	patterns   patternBudget
}

// prepare checks a decoded schema of size bytes, and edits it in place for the validator
// library.
func prepare(root map[string]any, size int) error {
	w := walker{sameValue: map[string][]string{}, expansions: map[string]int{}, patterns: newPatternBudget(size)}
	if err := w.visit(root, "#"); err != nil {
		return err
	}
	for at := range w.sameValue {
		if _, err := w.expansion(at); err != nil {
			return err
		}
	}
	return nil
}

// visit checks the subschema at a location, and all that it holds, and records them in
// sameValue.
func (w *walker) visit(value any, at string) error {
	w.sameValue[at] = nil
	if is[bool](value) {
		return nil
	}
	node, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("has something other than a schema at %.200s", at)
	}
	for keyword, value := range node {
		var err error
		fits := valueChecks[keyword]
		switch {
		case fits != nil && !fits(value):
			err = invalid(keyword, at)
		case subschemaLayouts[keyword] != 0:
			err = w.visitChildren(keyword, value, at)
		case keyword == "$dynamicRef", keyword == "$id" && at != "#":
			err = fmt.Errorf("uses %q at %.200s, which is not supported", keyword, at)
		case fits == nil && keyword != "const":
			// Drop an unknown keyword: the library ignores case, and would run "Items" as an unchecked "items".
			delete(node, keyword)
		}
		if err != nil {
			return err
		}
	}
	if anchor, ok := node["$anchor"].(string); ok {
		w.sameValue["#"+anchor] = append(w.sameValue["#"+anchor], at)
	}
	if ref, ok := node["$ref"].(string); ok {
		target, err := url.PathUnescape(ref)
		if err != nil || !strings.HasPrefix(target, "#") {
			return fmt.Errorf("refers to %.200q; only references within the schema are followed", ref)
		}
		w.sameValue[at] = append(w.sameValue[at], target)
	}
	w.dropUnenforceable(node)
	return nil
}

func (w *walker) visitChildren(keyword string, value any, at string) error {
	children, base := map[string]any{}, at+"/"+keyword
	switch subschemaLayouts[keyword] {
	case oneSchema:
		children[base] = value
	case schemaList:
		items := asList(value)
		if len(items) == 0 {
			return invalid(keyword, at)
		}
		for i, item := range items {
			children[base+"/"+strconv.Itoa(i)] = item
		}
	case schemasByName:
		members := asMembers(value)
		if members == nil {
			return invalid(keyword, at)
		}
		for name, member := range members {
			children[base+"/"+pointerEscapes.Replace(name)] = member
		}
	}
	for child, schema := range children {
		if err := w.visit(schema, child); err != nil {
			return err
		}
		if slices.Contains(sameValueKeywords, keyword) {
			w.sameValue[at] = append(w.sameValue[at], child)
		}
	}
	return nil
}

// expansion counts the subschemas that the one at a location applies to a single value, itself
// included. It refuses a reference that leads nowhere or in a circle, and a count over
// maxExpansion.
func (w *walker) expansion(at string) (int, error) {
	const inProgress = -1
	next, exists := w.sameValue[at]
	switch known := w.expansions[at]; {
	case !exists:
		return 0, fmt.Errorf("refers to %.200q, which is not one of its subschemas", at)
	case known == inProgress:
		return 0, fmt.Errorf("refers to itself in a circle at %.200s", at)
	case known > 0:
		return known, nil
	}
	w.expansions[at] = inProgress
	total := 1
	for _, child := range next {
		cost, err := w.expansion(child)
		if err != nil {
			return 0, err
		}
		total += cost
		if total > maxExpansion {
			return 0, fmt.Errorf("expands to more than %s subschemas at %.200s", units.Count(maxExpansion), at)
		}
	}
	w.expansions[at] = total
	return total, nil
}

// dropUnenforceable removes what is valid for the host but beyond the library,
// such as a look-ahead in a pattern. The page checks those itself.
func (w *walker) dropUnenforceable(node map[string]any) {
	delete(node, "$schema")
	delete(node, "$id")
	delete(node, "$dynamicAnchor")
	if pattern, ok := node["pattern"].(string); ok && !w.patterns.trySpend(pattern) {
		delete(node, "pattern")
	}
	for pattern := range asMembers(node["patternProperties"]) {
		if !w.patterns.trySpend(pattern) {
			// Without the patterns, the other two would refuse the properties that they allowed.
			delete(node, "patternProperties")
			delete(node, "additionalProperties")
			delete(node, "unevaluatedProperties")
		}
	}
	// The library cannot read a count past 32 bits, and no arguments come near one.
	for keyword, value := range node {
		if count, ok := value.(float64); ok && count > math.MaxInt32 && strings.HasPrefix(keyword, "max") && keyword != "maximum" {
			delete(node, keyword)
		}
	}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func invalid(keyword, at string) error { return fmt.Errorf("has an invalid %q at %.200s", keyword, at) }

func asList(value any) []any {
	items, _ := value.([]any)
	return items
}

func asMembers(value any) map[string]any {
	members, _ := value.(map[string]any)
	return members
}
