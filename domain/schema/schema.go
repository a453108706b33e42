// Package schema checks JSON against a JSON Schema: a page tool's arguments, and an answer. For a tool it also
// decides whether the host would accept the schema, and rewrites it if that helps. It never fetches anything.
package schema

import (
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxBytes              = 256 << 10
	maxPropertyNameLength = 64
)

var propertyName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_.-]+$`) })

// Schema is an input schema that is safe to list. It is safe for concurrent use.
type Schema struct {
	// JSON is the schema for the host: as declared, unless it had to be rewritten, or had a
	// repeated key or half a surrogate pair.
	JSON []byte
	// validator is built at the first call, since it costs far more than the JSON and most
	// tools are never called. It returns nil if arguments go unchecked.
	validator func() *validator
}

// Compile checks a declared schema, which may be absent. Its error is worded to follow "the
// schema", as in "is not usable".
func Compile(declared []byte) (*Schema, error) {
	if declared == nil {
		return &Schema{JSON: []byte(`{"type":"object"}`), validator: func() *validator { return nil }}, nil
	}
	if len(declared) > maxBytes {
		return nil, fmt.Errorf("is over the limit of %s", units.Bytes(maxBytes))
	}
	t, err := decode(declared)
	if err != nil {
		return nil, err
	}
	listed := declared
	if t.outdated || !t.root().has("type") {
		listed, err = t.rewrite()
	} else if !rawjson.IsStrict(declared) {
		listed, err = rawjson.Marshal(t.root().keywords)
	}
	if err != nil {
		return nil, err
	}
	if err := checkRoot(t.root().keywords); err != nil {
		return nil, err
	}
	return &Schema{JSON: listed, validator: sync.OnceValue(func() *validator {
		t, err := decode(listed)
		if err != nil {
			return nil
		}
		return newValidator(t, len(listed))
	})}, nil
}

func decode(document []byte) (*tree, error) {
	var root map[string]any
	if err := json.Unmarshal(document, &root, rawjson.Lenient); err != nil {
		return nil, fmt.Errorf("is not usable: %w", rawjson.Explain(err))
	}
	unwrapRootReference(root)
	return parse(root)
}

// Validate checks arguments, which are valid JSON, against the schema. Absent ones count as an
// empty object. Where checking would cost too much, they pass.
func (s *Schema) Validate(args []byte) (err error) {
	defer recoverAsError(&err)
	v := s.validator()
	if v == nil {
		return nil
	}
	var instance any = map[string]any{}
	if !rawjson.Value(args).Absent() {
		instance = nil
		if json.Unmarshal(args, &instance, rawjson.Lenient) != nil {
			return nil // only a number such as 1e999 fails here, which JavaScript reads as Infinity
		}
	}
	if err := v.check(instance); err != errTooCostly {
		return err
	}
	return nil
}

// checkRoot applies the host's own rules, which go beyond JSON Schema's.
func checkRoot(root map[string]any) error {
	if kind, _ := root["type"].(string); kind != "object" {
		return errors.New(`must have "type": "object"`)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if _, found := root[keyword]; found {
			return fmt.Errorf("cannot have %q at its root", keyword)
		}
	}
	properties, _ := root["properties"].(map[string]any)
	for name := range properties {
		if len(name) > maxPropertyNameLength || !propertyName().MatchString(name) {
			return fmt.Errorf("has the property %.80q; a name is 1 to %d of A-Z a-z 0-9 _ . -", name, maxPropertyNameLength)
		}
	}
	return nil
}

// recoverAsError keeps a panic in the library, on a page's odd schema, from ending the server.
func recoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
