package schema

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// The library cannot be interrupted, tries every branch of a union in full, and words an error
// for each that fails. A recursive union thus makes its work exponential in the depth of the
// value. So the work is estimated first, from above, in steps of a microsecond or so.
const (
	maxSteps = 200_000
	// An error's message is copied once for each subschema around it.
	copiedBytesPerStep = 512
	minMessageBytes    = 64
	// A pattern may run each of its instructions on each byte.
	instructionsPerStep = 128
)

// estimate follows the library through a value, down every branch that it might take.
type estimate struct {
	facts map[*jsonschema.Schema]facts
	steps int64
	// misfits holds the numbers met that fail a multipleOf, by the list that they belong in.
	misfits map[*jsonschema.Schema][]any
}

func (v *validator) estimate(value any) *estimate {
	e := &estimate{facts: v.facts}
	e.apply(v.root, value, 1)
	return e
}

func (e *estimate) tooHigh() bool { return e.steps > maxSteps }

func (e *estimate) spend(count, each, perStep int) {
	e.steps += int64(count) * int64(each) / int64(perStep)
}

// apply counts the work of checking value against s, which may be nil, at a depth of that many subschemas.
func (e *estimate) apply(s *jsonschema.Schema, value any, depth int) {
	if s == nil || e.tooHigh() {
		return
	}
	known := e.facts[s]
	e.steps++
	e.apply(known.target, value, depth+1)
	if e.tooHigh() {
		return
	}

	wrongType := !typeMayFit(s, value)
	message := size{bytes: minMessageBytes + known.quoted.bytes}
	if wrongType || quotesValue(s) {
		message.add(value)
	}
	e.steps += int64(message.values + max(known.quoted.values, len(s.Enum))/2) // a list of misfits is longer than was known
	e.spend(message.bytes, depth, copiedBytesPerStep)
	if wrongType {
		return
	}

	for _, branches := range [][]*jsonschema.Schema{s.AllOf, s.AnyOf, s.OneOf, {s.Not, s.If, s.Then, s.Else}} {
		for _, branch := range branches {
			e.apply(branch, value, depth+1)
		}
	}
	if e.tooHigh() {
		return
	}
	switch value := value.(type) {
	case string:
		e.spend(len(value), known.patternSize, instructionsPerStep)
	case float64:
		if known.misfits != nil && !isMultiple(value, known.multipleOf) {
			if e.misfits == nil {
				e.misfits = map[*jsonschema.Schema][]any{}
			}
			e.misfits[known.misfits] = append(e.misfits[known.misfits], value)
		}
	case []any:
		e.applyToItems(s, value, depth+1)
	case map[string]any:
		e.applyToProperties(s, value, depth+1)
	}
}

func (e *estimate) applyToItems(s *jsonschema.Schema, items []any, depth int) {
	e.spend(len(items), 1, 8) // the library notes which were evaluated
	for i, item := range items {
		if e.tooHigh() {
			return
		}
		if i < len(s.PrefixItems) {
			e.apply(s.PrefixItems[i], item, depth)
		} else {
			e.apply(s.Items, item, depth)
		}
		e.apply(s.Contains, item, depth)
		e.apply(s.UnevaluatedItems, item, depth)
	}
}

func (e *estimate) applyToProperties(s *jsonschema.Schema, object map[string]any, depth int) {
	e.spend(len(object)+len(s.Properties)+len(s.DependentSchemas), 1, 4)
	patternsSize := e.facts[s].propertyPatternsSize
	for name, value := range object {
		if e.tooHigh() {
			return
		}
		if declared := s.Properties[name]; declared != nil {
			e.apply(declared, value, depth)
		} else if s.AdditionalProperties != nil {
			e.spend(len(name), depth, copiedBytesPerStep)
			e.apply(s.AdditionalProperties, value, depth)
		}
		e.spend(len(name), patternsSize, instructionsPerStep)
		for _, matching := range s.PatternProperties {
			e.apply(matching, value, depth)
		}
		e.apply(s.PropertyNames, name, depth)
		e.apply(s.UnevaluatedProperties, value, depth)
		e.apply(s.DependentSchemas[name], object, depth)
	}
}

// typeMayFit does not tell integers from other numbers.
func typeMayFit(s *jsonschema.Schema, value any) bool {
	allows := func(name string) bool { return s.Type == name || slices.Contains(s.Types, name) }
	if s.Type == "" && s.Types == nil {
		return true
	}
	switch value.(type) {
	case map[string]any:
		return allows("object")
	case []any:
		return allows("array")
	case string:
		return allows("string")
	case float64:
		return allows("number") || allows("integer")
	case bool:
		return allows("boolean")
	}
	return allows("null")
}

// quotesValue reports whether s has a keyword that may go through the whole value, to compare it or to print it.
func quotesValue(s *jsonschema.Schema) bool {
	return s.Enum != nil || s.Const != nil || s.Contains != nil || s.UniqueItems || s.Pattern != "" || s.MinLength != nil || s.MaxLength != nil
}

// size measures decoded JSON: how many values it has, and about how long they print.
type size struct{ values, bytes int }

func (s *size) add(value any) {
	s.values++
	s.bytes += 8
	switch value := value.(type) {
	case string:
		s.bytes += len(value)
	case []any:
		for _, item := range value {
			s.add(item)
		}
	case map[string]any:
		for name, member := range value {
			s.bytes += len(name)
			s.add(member)
		}
	}
}
