package schema

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// maxExpansion bounds how many subschemas may apply to one value once references are followed.
const maxExpansion = 10_000

// walker checks a schema against draft 2020-12, and edits it into one that the
// validator library can run without looping.
type walker struct {
	// applies maps each subschema's reference to those that apply to the same value.
	applies  map[string][]string
	cost     map[string]int
	patterns patternBudget
}

func prepare(root map[string]any, size int) error {
	w := walker{applies: map[string][]string{}, cost: map[string]int{}, patterns: newPatternBudget(size)}
	if err := w.visit(root, "#"); err != nil {
		return err
	}
	for at := range w.applies {
		if _, err := w.expansion(at); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visit(value any, at string) error {
	w.applies[at] = nil
	if is[bool](value) {
		return nil
	}
	node, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("has something other than a schema at %.200s", at)
	}
	for keyword, value := range node {
		var err error
		fits := shapes[keyword]
		switch {
		case fits != nil && !fits(value):
			err = invalid(keyword, at)
		case applicators[keyword] != 0:
			err = w.visitChildren(keyword, value, at)
		case keyword == "$dynamicRef", keyword == "$id" && at != "#":
			err = fmt.Errorf("uses %q at %.200s, which is not supported", keyword, at)
		case fits == nil && keyword != "const":
			delete(node, keyword) // the library would read "Items" as "items", unchecked
		}
		if err != nil {
			return err
		}
	}
	if anchor, ok := node["$anchor"].(string); ok {
		w.applies["#"+anchor] = append(w.applies["#"+anchor], at)
	}
	if ref, ok := node["$ref"].(string); ok {
		target, err := url.PathUnescape(ref)
		if err != nil || !strings.HasPrefix(target, "#") {
			return fmt.Errorf("refers to %.200q; only references within the schema are followed", ref)
		}
		w.applies[at] = append(w.applies[at], target)
	}
	w.dropUnenforceable(node)
	return nil
}

func (w *walker) visitChildren(keyword string, value any, at string) error {
	children, base := map[string]any{}, at+"/"+keyword
	switch items, members := asList(value), asMembers(value); applicators[keyword] {
	case one:
		children[base] = value
	case list:
		if len(items) == 0 {
			return invalid(keyword, at)
		}
		for i, item := range items {
			children[base+"/"+strconv.Itoa(i)] = item
		}
	case byName:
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
		if slices.Contains(inPlace, keyword) {
			w.applies[at] = append(w.applies[at], child)
		}
	}
	return nil
}

// expansion refuses references that lead nowhere, in a circle, or to an explosion of work.
func (w *walker) expansion(at string) (int, error) {
	const inProgress = -1
	next, exists := w.applies[at]
	switch known := w.cost[at]; {
	case !exists:
		return 0, fmt.Errorf("refers to %.200q, which is not one of its subschemas", at)
	case known == inProgress:
		return 0, fmt.Errorf("refers to itself in a circle at %.200s", at)
	case known > 0:
		return known, nil
	}
	w.cost[at] = inProgress
	total := 1
	for _, child := range next {
		cost, err := w.expansion(child)
		if err != nil {
			return 0, err
		}
		if total += cost; total > maxExpansion {
			return 0, fmt.Errorf("expands to more than 10,000 subschemas at %.200s", at)
		}
	}
	w.cost[at] = total
	return total, nil
}

// dropUnenforceable removes what is valid for the host but beyond the library,
// such as a look-ahead in a pattern. The page checks those itself.
func (w *walker) dropUnenforceable(node map[string]any) {
	delete(node, "$schema")
	delete(node, "$id")
	delete(node, "$dynamicAnchor")
	if pattern, ok := node["pattern"].(string); ok && !w.patterns.affords(pattern) {
		delete(node, "pattern")
	}
	for pattern := range asMembers(node["patternProperties"]) {
		if !w.patterns.affords(pattern) {
			delete(node, "patternProperties")
			delete(node, "additionalProperties")
			delete(node, "unevaluatedProperties")
		}
	}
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
