package schema

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// maxExpansion bounds how many subschemas may apply to one value once references are followed.
const maxExpansion = 10_000

// index finds what references name. A resource is the root or a subschema with an $id,
// and a fragment such as "#/a" or "#a" is looked up within one.
type index struct {
	resources  map[string]*node // by $id
	resourceOf map[*node]*node
	anchors    map[anchor]*node
	places     map[place]*node
}

type anchor struct {
	resource *node
	name     string
}

// resolveReferences sets the target of each node that has a $ref.
func (t *tree) resolveReferences() error {
	var names *index // most schemas need none
	for _, n := range t.nodes {
		t.outdated = t.outdated || n.parent != nil && n.has("$id")
		ref, found := n.keywords["$ref"].(string)
		if !found {
			continue
		}
		if names == nil {
			names = newIndex(t.nodes)
		}
		id, fragment, _ := strings.Cut(ref, "#")
		resource := names.resourceOf[n]
		if id != "" {
			resource, t.outdated = names.resources[id], true
		}
		fragment, err := url.PathUnescape(fragment)
		if resource == nil || err != nil {
			return fmt.Errorf("refers to %.200q; only references within the schema are followed", ref)
		}
		n.target = names.find(resource, fragment)
		if n.target == nil {
			return fmt.Errorf("refers to %.200q, which is not one of its subschemas", ref)
		}
	}
	return nil
}

// newIndex lets the first of two equal names win: TypeBox repeats a type, $id and all, wherever it is used.
func newIndex(nodes []*node) *index {
	x := &index{resources: map[string]*node{}, resourceOf: map[*node]*node{}, anchors: map[anchor]*node{}, places: map[place]*node{}}
	for _, n := range nodes {
		x.places[n.place] = n
		x.resourceOf[n] = cmp.Or(x.resourceOf[n.parent], n)
		declared, _ := n.keywords["$id"].(string)
		id, draft07Anchor, _ := strings.Cut(declared, "#")
		if id != "" {
			x.resources[id], x.resourceOf[n] = cmp.Or(x.resources[id], n), n
		}
		name, _ := n.keywords["$anchor"].(string)
		if name = cmp.Or(name, draft07Anchor); name != "" {
			key := anchor{x.resourceOf[n], name}
			x.anchors[key] = cmp.Or(x.anchors[key], n)
		}
	}
	return x
}

var pointerUnescapes = strings.NewReplacer("~0", "~", "~1", "/")

// find returns the subschema of a resource that a fragment names, or nil.
func (x *index) find(resource *node, fragment string) *node {
	steps := strings.Split(fragment, "/")
	if steps[0] != "" {
		return x.anchors[anchor{resource, fragment}]
	}
	n := resource
	for steps = steps[1:]; n != nil && len(steps) > 0; steps = steps[1:] {
		next := place{parent: n, keyword: steps[0]}
		if n.wasTuple {
			next.keyword = cmp.Or(tupleKeywords[next.keyword], next.keyword)
		}
		if subschemaLayouts[next.keyword] != oneSchema {
			if steps = steps[1:]; len(steps) == 0 {
				return nil
			}
			next.key = pointerUnescapes.Replace(steps[0])
		}
		n = x.places[next]
	}
	return n
}

// checkExpansion refuses references that lead in a circle, or that multiply past
// maxExpansion, without ever moving on to a part of the value.
func (t *tree) checkExpansion() error {
	counts := expansions{}
	for _, n := range t.nodes {
		if _, err := counts.of(n); err != nil {
			return err
		}
	}
	return nil
}

// expansions remembers how many subschemas each one applies to a single value, itself included.
type expansions map[*node]int

func (e expansions) of(n *node) (int, error) {
	const inProgress = -1
	switch known := e[n]; {
	case known == inProgress:
		return 0, fmt.Errorf("refers to itself in a circle at %.200s", n.location())
	case known > 0:
		return known, nil
	}
	e[n] = inProgress
	total := 1
	for _, next := range n.sameValue() {
		count, err := e.of(next)
		if err != nil {
			return 0, err
		}
		total += count
		if total > maxExpansion {
			return 0, fmt.Errorf("expands to more than %s subschemas at %.200s", units.Count(maxExpansion), n.location())
		}
	}
	e[n] = total
	return total, nil
}

// sameValue returns the subschemas that a node applies to its own value.
func (n *node) sameValue() (next []*node) {
	if n.target != nil {
		next = append(next, n.target)
	}
	for _, child := range n.children {
		if slices.Contains(sameValueKeywords, child.keyword) {
			next = append(next, child)
		}
	}
	return next
}
