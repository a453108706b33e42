package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// taking compiles the schema of a tool whose one argument is v.
func taking(v string) *Schema {
	return check.Must(Compile([]byte(`{"type":"object","properties":{"v":` + v + `}}`)))
}

func (s *Schema) accepts(v string) bool { return s.Validate([]byte(`{"v":`+v+`}`)) == nil }

// rewrites holds what generators write, what the host is given, and arguments that fit and that do not.
var rewrites = []struct{ from, declared, listed, valid, invalid string }{
	{
		from: "TypeBox, Any", declared: `{}`, listed: `{"type":"object"}`, valid: `{"a":1}`, invalid: `1`,
	}, {
		from:     "zod 3, a tuple with a rest and a repeated type",
		declared: `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"v":{"items":[{"type":"number"}],"additionalItems":{"type":"string"}},"w":{"$ref":"#/properties/v/items/0"},"x":{"$ref":"#/properties/v/additionalItems"}}}`,
		listed:   `{"properties":{"v":{"items":{"type":"string"},"prefixItems":[{"type":"number"}]},"w":{"$ref":"#/properties/v/prefixItems/0"},"x":{"$ref":"#/properties/v/items"}},"type":"object"}`,
		valid:    `{"v":[1,"a"],"w":2,"x":"b"}`, invalid: `{"v":[1,2]}`,
	}, {
		from:     "zod 4 and TypeBox, empty tuples",
		declared: `{"type":"object","properties":{"v":{"prefixItems":[],"items":false},"w":{"items":[],"additionalItems":false}}}`,
		listed:   `{"properties":{"v":{"items":false},"w":{"items":false}},"type":"object"}`,
		valid:    `{"v":[],"w":[]}`, invalid: `{"w":[1]}`,
	}, {
		from:     "pydantic, a recursive model",
		declared: `{"$defs":{"N é":{"type":"object","properties":{"next":{"$ref":"#/$defs/N é"}}}},"$ref":"#/$defs/N é"}`,
		listed:   `{"$defs":{"N é":{"properties":{"next":{"$ref":"#/$defs/N%20%C3%A9"}},"type":"object"}},"properties":{"next":{"$ref":"#/$defs/N%20%C3%A9"}},"type":"object"}`,
		valid:    `{"next":{"next":{}}}`, invalid: `{"next":{"next":1}}`,
	}, {
		from:     "pydantic 2.7, and zod for draft-07",
		declared: `{"description":"mine","allOf":[{"$ref":"#/definitions/A"}],"definitions":{"A":{"description":"its","required":["a"]}}}`,
		listed:   `{"definitions":{"A":{"description":"its","required":["a"]}},"description":"mine","required":["a"],"type":"object"}`,
		valid:    `{"a":1}`, invalid: `{}`,
	}, {
		from:     "TypeBox, a module",
		declared: `{"$defs":{"N":{"$id":"N","type":"object","properties":{"next":{"$ref":"N"}}}},"$ref":"N"}`,
		listed:   `{"$defs":{"N":{"properties":{"next":{"$ref":"#/$defs/N"}},"type":"object"}},"properties":{"next":{"$ref":"#/$defs/N"}},"type":"object"}`,
		valid:    `{"next":{}}`, invalid: `{"next":[]}`,
	}, {
		from:     "TypeBox, a recursive type that is used twice",
		declared: `{"type":"object","properties":{"a":{"$id":"T0","type":"array","items":{"$ref":"T0"}},"b":{"$id":"T0","type":"array","items":{"$ref":"T0"}}}}`,
		listed:   `{"properties":{"a":{"items":{"$ref":"#/properties/a"},"type":"array"},"b":{"items":{"$ref":"#/properties/a"},"type":"array"}},"type":"object"}`,
		valid:    `{"b":[[]]}`, invalid: `{"b":[1]}`,
	}, {
		from:     "a root that asks more than its reference",
		declared: `{"$ref":"#/$defs/A","required":["b"],"$defs":{"A":{"required":["a"]}}}`,
		listed:   `{"$defs":{"A":{"required":["a"]}},"$ref":"#/$defs/A","required":["b"],"type":"object"}`,
		valid:    `{"a":1,"b":1}`, invalid: `{"b":1}`,
	},
}

func TestSchemasAsGeneratorsWriteThemAreRewritten(t *testing.T) {
	for _, c := range rewrites {
		t.Run(c.from, func(t *testing.T) {
			s := check.Must(Compile([]byte(c.declared)))
			check.Same(t, string(s.JSON), c.listed)
			check.OK(t, s.Validate([]byte(c.valid)))
			check.Mentions(t, s.Validate([]byte(c.invalid)), "validating")
		})
	}
}

func TestEveryPriceIsAMultipleOfACent(t *testing.T) {
	for _, price := range []string{`{"multipleOf":0.01}`, `{"anyOf":[{"type":"number","multipleOf":0.01},{"type":"null"}]}`} {
		s := taking(price)
		for cents := range 2001 {
			check.Same(t, s.accepts(fmt.Sprintf("%d.%02d", cents/100, cents%100)), true)
		}
		check.Same(t, s.accepts("19.995"), false)
		check.Same(t, s.accepts("123456789.01"), true)
	}
}

func TestWhatJavaScriptAcceptsIsAccepted(t *testing.T) {
	for _, c := range []struct{ schema, accepted, refused string }{
		{`{"items":{"multipleOf":0.1}}`, `[0.30000000000000004,-0.7]`, `[0.3,0.35]`},
		{`{"oneOf":[{"multipleOf":3},{"multipleOf":5}]}`, `9`, `15`},
		{`{"multipleOf":2}`, `9007199254740990`, `9007199254740991`},
		{`{"type":"string","nullable":true}`, `null`, `1`},
		{`{"type":"number"}`, `1e999`, `"1"`},
		{`{"type":"array","maxItems":1e15}`, `[]`, `{}`},
		{`{"pattern":"^a\\s[\\s]$"}`, `"a\u00a0\u3000"`, `"abc"`},
		{`{"not":{"pattern":"\\S"}}`, `"\u00a0"`, `"a"`},
		{`{"pattern":"^[\\s\\S]{2}$"}`, `"\n😀"`, `"a"`},
		{`{"pattern":"^[^]b[c]$"}`, `"\nbc"`, `"a"`},
		{`{"pattern":"^[[:a]$"}`, `":"`, `"b"`},
		{`{"not":{"pattern":"^.$"}}`, `"\r"`, `"a"`},
		// What cannot be enforced here must not count as a match.
		{`{"oneOf":[{"type":"string","format":"date"},{"type":"string","format":"email"}]}`, `"2026-01-02"`, `1`},
		{`{"type":"string","not":{"$ref":"#/properties/v/$defs/p"},"$defs":{"p":{"pattern":"^(?=x)"}}}`, `"a"`, `1`},
		{`{"type":"string","if":{"pattern":"^(?=x)"},"then":false}`, `"a"`, `1`},
		{`{"contains":{"format":"date"},"maxContains":1}`, `["2026-01-02","a"]`, `[]`},
		{`{"required":["x"],"allOf":[{"patternProperties":{"^(?=x)":true}}],"unevaluatedProperties":false}`, `{"x":1}`, `{}`},
	} {
		t.Run(c.schema, func(t *testing.T) {
			s := taking(c.schema)
			check.Same(t, []bool{s.accepts(c.accepted), s.accepts(c.refused)}, []bool{true, false})
		})
	}
}

// layout is a union of eight kinds of node, each of which holds more nodes.
func layout() *Schema {
	var kinds []string
	for kind := range 8 {
		kinds = append(kinds, fmt.Sprintf(`{"type":"object","properties":{"kind":{"const":%d},"children":{"items":{"$ref":"#/properties/v"}}}}`, kind))
	}
	return taking(`{"anyOf":[` + strings.Join(kinds, ",") + `]}`)
}

func nested(depth int, leaf string) string {
	return strings.Repeat(`{"kind":1,"children":[`, depth) + leaf + strings.Repeat(`]}`, depth)
}

func TestArgumentsThatWouldCostTooMuchToCheckPass(t *testing.T) {
	s := layout()
	for depth := range 100 {
		check.AllocatesUnder(t, 128<<20, func() {
			check.Same(t, s.accepts(nested(depth, `{"kind":"none"}`)), depth > 3)
		})
	}
	// Each of a thousand branches would print the whole value.
	wide := taking(`{"anyOf":[` + strings.Repeat(`{"type":"number"},`, 999) + `{"type":"number"}]}`)
	check.Same(t, wide.accepts(`"short"`), false)
	check.Same(t, wide.accepts(`"`+strings.Repeat("x", 1<<20)+`"`), true)
}

func TestLargeOrdinaryArgumentsAreStillChecked(t *testing.T) {
	rows := taking(`{"items":{"properties":{"name":{"type":"string","minLength":1},"price":{"anyOf":[{"type":"number"},{"type":"null"}]}}}}`)
	check.Same(t, rows.accepts(`[`+strings.Repeat(`{"name":"tea","price":1},`, 5000)+`{"name":""}]`), false)
	check.Same(t, taking(`{"maxLength":1000}`).accepts(`"`+strings.Repeat("x", 8<<20)+`"`), false)
}

func TestLongNameOverManySubschemasIsNotCopiedIntoEach(t *testing.T) {
	name := strings.Repeat("x", 40_000)
	check.AllocatesUnder(t, 20<<20, func() {
		check.Same(t, taking(`{"properties":{"`+name+`":{"prefixItems":[`+strings.Repeat(`{},`, 9000)+`{}]}}}`).accepts(`{}`), true)
	})
	check.AllocatesUnder(t, 20<<20, func() {
		_, err := Compile([]byte(`{"$defs":{"` + name + `":{"$id":"a"}},"prefixItems":[` + strings.Repeat(`{"$ref":"a"},`, 9000) + `{}]}`))
		check.Mentions(t, err, "1 MiB once rewritten")
	})
}

// FuzzRewrite holds that whatever is listed needs no further rewriting, and can be checked against.
func FuzzRewrite(f *testing.F) {
	for _, c := range rewrites {
		f.Add(c.declared, c.valid)
	}
	f.Add(`{"properties":{"a":{"oneOf":[{"pattern":"[^]\\s"},{"multipleOf":0.1}],"not":{"$anchor":"x","format":""}},"b":{"$ref":"#x"}}}`, `{"a":0.25}`)
	f.Fuzz(func(t *testing.T, declared, args string) {
		s, err := Compile([]byte(declared))
		if err != nil {
			return
		}
		listed, err := decode(s.JSON)
		if err != nil || listed.outdated || checkRoot(listed.root().keywords) != nil || !rawjson.IsStrict(s.JSON) {
			t.Fatalf("listed as %s: %v", s.JSON, err)
		}
		var value any
		if v := s.validator(); v != nil && json.Unmarshal([]byte(args), &value) == nil {
			_ = v.check(value) // Validate would hide a panic
		}
	})
}

// BenchmarkCostliestCheck is the deepest layout that is still checked.
func BenchmarkCostliestCheck(b *testing.B) {
	s, value := layout(), nested(3, `{"kind":"none"}`)
	b.ReportAllocs()
	for b.Loop() {
		s.accepts(value)
	}
}
