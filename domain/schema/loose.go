package schema

import "github.com/google/jsonschema-go/jsonschema"

// A subschema is loose if the library lets through some value that it forbids, as with a
// look-ahead or a format. That is harmless until a keyword such as "not" or "oneOf" turns the
// pass into a refusal, so those keywords are weakened above a loose subschema.

// looseNodes returns the subschemas that are loose, in themselves or through one that they apply.
func looseNodes(t *tree, patterns patterns) map[*node]bool {
	var found []*node
	referrers := map[*node][]*node{}
	for _, n := range t.nodes {
		if n.target != nil {
			referrers[n.target] = append(referrers[n.target], n)
		}
		if uncheckedKeyword(n, patterns) != "" {
			found = append(found, n)
		}
	}
	loose := map[*node]bool{}
	for len(found) > 0 {
		n := found[0]
		found = found[1:]
		if loose[n] {
			continue
		}
		loose[n] = true
		found = append(found, referrers[n]...)
		if n.parent != nil && n.keyword != "$defs" && n.keyword != "definitions" {
			found = append(found, n.parent)
		}
	}
	return loose
}

// uncheckedKeyword returns a keyword of the subschema's own that the library does not enforce, or "".
func uncheckedKeyword(n *node, patterns patterns) string {
	for _, keyword := range []string{"format", "dependencies", "$recursiveRef"} {
		if n.has(keyword) {
			return keyword
		}
	}
	if pattern, found := n.keywords["pattern"].(string); found && !patterns.has(pattern) {
		return "pattern"
	}
	if !patterns.hasAllOf(n) {
		return "patternProperties"
	}
	return ""
}

// attachChildren puts the forms of a node's subschemas into its own, and returns the size of its patternProperties.
func attachChildren(n *node, forms map[*node]*jsonschema.Schema, patterns patterns, loose map[*node]bool) (patternsSize int) {
	form := forms[n]
	looseUnder := map[string]bool{}
	for _, child := range n.children {
		looseUnder[child.keyword] = looseUnder[child.keyword] || loose[child]
	}
	// Without all the patterns, additionalProperties would refuse the properties that they allowed.
	patternsMissing := !patterns.hasAllOf(n)
	leftOut := map[string]bool{
		"not": looseUnder["not"], "if": looseUnder["if"],
		"patternProperties": patternsMissing, "additionalProperties": patternsMissing,
		"unevaluatedProperties": loose[n], "unevaluatedItems": loose[n],
	}
	for _, child := range n.children {
		switch {
		case leftOut[child.keyword]:
			park(form, child, forms[child])
		case child.keyword == "patternProperties":
			put(&form.PatternProperties, patterns[child.key].source, forms[child])
			patternsSize += patterns[child.key].size
		default:
			attach(form, child, forms[child])
		}
	}
	if looseUnder["oneOf"] {
		form.AllOf, form.OneOf = append(form.AllOf, &jsonschema.Schema{AnyOf: form.OneOf}), nil
	}
	if looseUnder["contains"] {
		form.MaxContains = nil
	}
	return patternsSize
}

func attach(parent *jsonschema.Schema, child *node, form *jsonschema.Schema) {
	single := map[string]**jsonschema.Schema{
		"not": &parent.Not, "if": &parent.If, "then": &parent.Then, "else": &parent.Else,
		"items": &parent.Items, "contains": &parent.Contains, "unevaluatedItems": &parent.UnevaluatedItems,
		"additionalProperties": &parent.AdditionalProperties, "propertyNames": &parent.PropertyNames,
		"unevaluatedProperties": &parent.UnevaluatedProperties,
	}
	lists := map[string]*[]*jsonschema.Schema{"allOf": &parent.AllOf, "anyOf": &parent.AnyOf, "oneOf": &parent.OneOf, "prefixItems": &parent.PrefixItems}
	byName := map[string]*map[string]*jsonschema.Schema{"properties": &parent.Properties, "dependentSchemas": &parent.DependentSchemas, "$defs": &parent.Defs}
	switch keyword := child.keyword; {
	case single[keyword] != nil:
		*single[keyword] = form
	case lists[keyword] != nil:
		*lists[keyword] = append(*lists[keyword], form)
	case byName[keyword] != nil:
		put(byName[keyword], child.key, form)
	default:
		park(parent, child, form)
	}
}

// park keeps a subschema where only a reference can reach it.
func park(parent *jsonschema.Schema, child *node, form *jsonschema.Schema) {
	put(&parent.Defs, child.keyword+"."+child.key, form)
}
