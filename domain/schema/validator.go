package schema

import (
	"errors"
	"math"
	"strconv"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	// The library takes about subschemaBytes for each subschema, and keeps its location besides.
	subschemaBytes    = 1 << 10
	maxValidatorBytes = 16 << 20
)

// validator is a schema in the form that the library runs. It never refuses what the declared
// schema allows: what the library cannot enforce is left out, for the page to check.
type validator struct {
	root     *jsonschema.Schema
	resolved *jsonschema.Resolved
	facts    map[*jsonschema.Schema]facts
	// mu is held during a check, which edits the lists of misfits.
	mu sync.Mutex
}

// facts is what estimating a check needs to know of a subschema, besides the library's form of it.
type facts struct {
	target *jsonschema.Schema // of its $ref
	// quoted is how much of the subschema is compared with a value, or printed in an error.
	quoted size
	// The sizes of its compiled pattern, and of those of its patternProperties together.
	patternSize, propertyPatternsSize int

	// The library divides exactly, and so finds 19.99 no multiple of 0.01. It is therefore
	// left to refuse only the numbers in misfits.Enum, which each check lists beforehand.
	multipleOf float64
	misfits    *jsonschema.Schema
}

// newValidator returns nil if the schema is too large to be worth checking against.
func newValidator(t *tree, declaredBytes int) *validator {
	bytes := 0
	for _, n := range t.nodes {
		bytes += subschemaBytes + n.locationBytes
	}
	if bytes > maxValidatorBytes {
		return nil
	}
	patterns := translatePatterns(t, declaredBytes)
	loose := looseNodes(t, patterns)
	forms := make(map[*node]*jsonschema.Schema, len(t.nodes))
	for _, n := range t.nodes {
		forms[n] = assertionsOf(n)
	}
	v := &validator{root: forms[t.root()], facts: make(map[*jsonschema.Schema]facts, len(t.nodes))}
	for i, n := range t.nodes {
		form := forms[n]
		known := facts{target: forms[n.target], quoted: size{bytes: n.locationBytes}}
		for _, keyword := range []string{"enum", "const", "required", "dependentRequired", "pattern"} {
			if n.has(keyword) {
				known.quoted.add(n.keywords[keyword])
			}
		}
		if known.target != nil {
			if known.target.Anchor == "" {
				known.target.Anchor = "n" + strconv.Itoa(i)
			}
			form.Ref = "#" + known.target.Anchor
		}
		if declared, found := n.keywords["pattern"].(string); found {
			form.Pattern, known.patternSize = patterns[declared].source, patterns[declared].size
		}
		known.propertyPatternsSize = attachChildren(n, forms, patterns, loose)
		if divisor, found := n.keywords["multipleOf"].(float64); found {
			known.multipleOf, known.misfits = divisor, &jsonschema.Schema{Enum: []any{}}
			form.AllOf = append(form.AllOf, &jsonschema.Schema{If: known.misfits, Then: &jsonschema.Schema{MultipleOf: &divisor}})
		}
		v.facts[form] = known
	}
	resolved, err := v.root.Resolve(nil)
	if err != nil {
		return nil
	}
	v.resolved = resolved
	return v
}

var errTooCostly = errors.New("checking it would take too long; give a smaller one")

// check validates a decoded value, unless that would take too long.
func (v *validator) check(value any) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	cost := v.estimate(value)
	if len(cost.misfits) > 0 {
		for list, numbers := range cost.misfits {
			list.Enum = numbers
			defer func() { list.Enum = []any{} }()
		}
		cost = v.estimate(value) // the lists add to it
	}
	if cost.tooHigh() {
		return errTooCostly
	}
	return v.resolved.Validate(value)
}

// isMultiple allows for the rounding of decimal fractions, as zod and TypeBox do.
func isMultiple(number, divisor float64) bool {
	quotient := number / divisor
	miss := math.Abs(quotient - math.Round(quotient))
	if number == math.Trunc(number) && divisor == math.Trunc(divisor) {
		return miss == 0
	}
	return math.IsInf(quotient, 0) || miss <= 1e-9+1e-15*math.Abs(quotient) || miss*divisor <= 1e-10
}

// assertionsOf returns the library's form of the keywords that need no translation and hold no subschema.
func assertionsOf(n *node) *jsonschema.Schema {
	if n.isFalse {
		return &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	number := func(keyword string) *float64 {
		if value, found := n.keywords[keyword].(float64); found {
			return &value
		}
		return nil
	}
	count := func(keyword string) *int {
		if value := number(keyword); value != nil {
			return new(int(min(*value, math.MaxInt32)))
		}
		return nil
	}
	form := &jsonschema.Schema{
		Types: asStrings(n.keywords["type"]), Enum: asList(n.keywords["enum"]), Required: asStrings(n.keywords["required"]),
		Minimum: number("minimum"), ExclusiveMinimum: number("exclusiveMinimum"),
		Maximum: number("maximum"), ExclusiveMaximum: number("exclusiveMaximum"),
		MinLength: count("minLength"), MaxLength: count("maxLength"),
		MinItems: count("minItems"), MaxItems: count("maxItems"), UniqueItems: n.keywords["uniqueItems"] == true,
		MinContains: count("minContains"), MaxContains: count("maxContains"),
		MinProperties: count("minProperties"), MaxProperties: count("maxProperties"),
	}
	if form.Types != nil && n.keywords["nullable"] == true { // OpenAPI's keyword, which Ajv follows
		form.Types = append(form.Types, "null")
	}
	if len(form.Types) == 1 { // the library words its refusal more plainly for one
		form.Type, form.Types = form.Types[0], nil
	}
	if n.has("const") {
		form.Const = new(n.keywords["const"])
	}
	for name, others := range asMembers(n.keywords["dependentRequired"]) {
		put(&form.DependentRequired, name, asStrings(others))
	}
	return form
}

// asStrings takes a string, or an array of them.
func asStrings(value any) (texts []string) {
	if text, single := value.(string); single {
		return []string{text}
	}
	for _, item := range asList(value) {
		text, _ := item.(string)
		texts = append(texts, text)
	}
	return texts
}

func put[Value any](members *map[string]Value, name string, value Value) {
	if *members == nil {
		*members = map[string]Value{}
	}
	(*members)[name] = value
}
