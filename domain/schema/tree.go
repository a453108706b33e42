package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// node is one subschema. It keeps only its own step of its location, since a long
// name above many subschemas would otherwise be copied into each.
type node struct {
	// keywords is part of the decoded document. It is nil for the schemas true and false.
	keywords map[string]any
	isFalse  bool
	wasTuple bool // it was declared as a draft-07 tuple

	place
	children []*node // by keyword, and then by key
	target   *node   // what its $ref names
	// locationBytes is the length of its location, but for escapes.
	locationBytes int
}

// place says where a subschema is: under a keyword of its parent and, if that holds several, a name or an index.
type place struct {
	parent       *node
	keyword, key string
}

// tree is a schema that is valid in draft 2020-12, with its references resolved.
type tree struct {
	nodes []*node // the root first, and parents before their children
	// outdated is set if the schema was declared in a form that the host refuses.
	outdated bool
}

// parse checks a decoded schema. It brings the tuples in it up to date, in place.
func parse(root any) (*tree, error) {
	t := &tree{}
	if err := t.add(root, place{}); err != nil {
		return nil, err
	}
	if err := t.resolveReferences(); err != nil {
		return nil, err
	}
	return t, t.checkExpansion()
}

func (t *tree) root() *node { return t.nodes[0] }

// add checks a subschema and all that it holds, and adds them to the tree.
func (t *tree) add(value any, at place) error {
	n := &node{place: at, keywords: asMembers(value), isFalse: value == false}
	t.nodes = append(t.nodes, n)
	if at.parent != nil {
		at.parent.children = append(at.parent.children, n)
		n.locationBytes = at.parent.locationBytes + len("//") + len(at.keyword) + len(at.key)
	}
	if n.keywords == nil && !is[bool](value) {
		return fmt.Errorf("has something other than a schema at %.200s", n.location())
	}
	t.updateTuple(n)
	for _, keyword := range slices.Sorted(maps.Keys(n.keywords)) {
		if err := t.addKeyword(n, keyword, n.keywords[keyword]); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) addKeyword(n *node, keyword string, value any) error {
	layout, fits := subschemaLayouts[keyword], valueChecks[keyword]
	items, members := asList(value), asMembers(value)
	switch {
	case keyword == "$dynamicRef":
		return fmt.Errorf("uses %q at %.200s, which is not supported", keyword, n.location())
	case fits != nil && !fits(value), layout == schemaList && len(items) == 0, layout == schemasByName && members == nil:
		return fmt.Errorf("has an invalid %q at %.200s", keyword, n.location())
	case layout == oneSchema:
		return t.add(value, place{n, keyword, ""})
	case layout == schemaList:
		for i, item := range items {
			if err := t.add(item, place{n, keyword, strconv.Itoa(i)}); err != nil {
				return err
			}
		}
	case layout == schemasByName:
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if err := t.add(members[name], place{n, keyword, name}); err != nil {
				return err
			}
		}
	}
	return nil
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// steps returns the parts of the node's JSON pointer, after a "#".
func (n *node) steps() []string {
	if n.parent == nil {
		return []string{"#"}
	}
	steps := append(n.parent.steps(), n.keyword)
	if subschemaLayouts[n.keyword] != oneSchema {
		steps = append(steps, pointerEscapes.Replace(n.key))
	}
	return steps
}

// location returns a pointer such as "#/$defs/a".
func (n *node) location() string { return strings.Join(n.steps(), "/") }

func (n *node) has(keyword string) bool {
	_, found := n.keywords[keyword]
	return found
}

func asList(value any) []any {
	items, _ := value.([]any)
	return items
}

func asMembers(value any) map[string]any {
	members, _ := value.(map[string]any)
	return members
}
