package schema

import (
	"math"
	"slices"
)

// valueChecks has, for each keyword of draft 2020-12 that holds no schema, a test of whether
// its value is allowed. The validator library does not check these.
var valueChecks = map[string]func(any) bool{
	"type": isTypes,

	"$schema": is[string], "$id": is[string], "$ref": is[string], "$anchor": is[string], "$comment": is[string],
	"$dynamicAnchor": is[string], "title": is[string], "description": is[string], "format": is[string],
	"pattern": is[string], "contentEncoding": is[string], "contentMediaType": is[string],

	"uniqueItems": is[bool], "deprecated": is[bool], "readOnly": is[bool], "writeOnly": is[bool],
	"enum": is[[]any], "examples": is[[]any],

	"minimum": is[float64], "maximum": is[float64], "exclusiveMinimum": is[float64], "exclusiveMaximum": is[float64],
	"multipleOf": isPositive,

	"minLength": isCount, "maxLength": isCount, "minItems": isCount, "maxItems": isCount,
	"minContains": isCount, "maxContains": isCount, "minProperties": isCount, "maxProperties": isCount,

	"required": isNames, "dependentRequired": isNamesByName,
}

// subschemaLayout says how a keyword holds its subschemas.
type subschemaLayout int

const (
	oneSchema subschemaLayout = iota + 1
	schemaList
	schemasByName
)

// subschemaLayouts lists the keywords that hold subschemas.
var subschemaLayouts = map[string]subschemaLayout{
	"not": oneSchema, "if": oneSchema, "then": oneSchema, "else": oneSchema, "contentSchema": oneSchema,
	"items": oneSchema, "contains": oneSchema, "unevaluatedItems": oneSchema,
	"additionalProperties": oneSchema, "propertyNames": oneSchema, "unevaluatedProperties": oneSchema,

	"allOf": schemaList, "anyOf": schemaList, "oneOf": schemaList, "prefixItems": schemaList,

	"properties": schemasByName, "patternProperties": schemasByName, "dependentSchemas": schemasByName,
	"$defs": schemasByName, "definitions": schemasByName,
}

// sameValueKeywords lists the keywords whose subschemas apply to the same value as their parent.
var sameValueKeywords = []string{"not", "if", "then", "else", "allOf", "anyOf", "oneOf", "dependentSchemas"}

var typeNames = []any{"null", "boolean", "object", "array", "number", "integer", "string"}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func isPositive(value any) bool {
	number, ok := value.(float64)
	return ok && number > 0
}

func isCount(value any) bool {
	number, ok := value.(float64)
	return ok && number >= 0 && number == math.Trunc(number)
}

// isNames reports whether value is an array of distinct strings.
func isNames(value any) bool {
	names, ok := value.([]any)
	seen := map[string]bool{}
	for _, item := range names {
		name, isString := item.(string)
		if !isString || seen[name] {
			return false
		}
		seen[name] = true
	}
	return ok
}

func isNamesByName(value any) bool {
	members, ok := value.(map[string]any)
	for _, names := range members {
		ok = ok && isNames(names)
	}
	return ok
}

// isTypes reports whether value is a type's name, or a non-empty array of distinct ones.
func isTypes(value any) bool {
	if name, ok := value.(string); ok {
		value = []any{name}
	}
	names, _ := value.([]any)
	return len(names) > 0 && isNames(names) && !slices.ContainsFunc(names, func(name any) bool { return !slices.Contains(typeNames, name) })
}
