// Package schema decides whether the host would accept a page tool's input
// schema, and validates arguments against it. It never fetches anything.
package schema

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

const (
	maxBytes              = 256 << 10
	maxPropertyNameLength = 64
)

var propertyName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_.-]+$`) })

// Schema is an input schema that is safe to list.
type Schema struct {
	// JSON is the schema for the host: as declared, less repeated keys and half surrogate pairs.
	JSON     []byte
	resolved *jsonschema.Resolved // nil if any arguments will do
}

// Compile checks a declared schema, which may be absent. Its error is worded to follow "the
// schema", as in "is not usable".
func Compile(declared []byte) (*Schema, error) {
	if declared == nil {
		return &Schema{JSON: []byte(`{"type":"object"}`)}, nil
	}
	if len(declared) > maxBytes {
		return nil, fmt.Errorf("is over the limit of %s", units.Bytes(maxBytes))
	}
	var root map[string]any
	if err := json.Unmarshal(declared, &root, rawjson.Lenient); err != nil {
		return nil, fmt.Errorf("is not usable: %w", rawjson.Explain(err))
	}
	if err := checkRoot(root); err != nil {
		return nil, err
	}
	listed := declared
	if !rawjson.IsStrict(declared) {
		listed, _ = rawjson.Marshal(root) // it was decoded a moment ago
	}
	if err := prepare(root, len(declared)); err != nil {
		return nil, err
	}
	resolved, err := resolve(root)
	if err != nil {
		return nil, fmt.Errorf("is not a valid schema: %w", err)
	}
	return &Schema{JSON: listed, resolved: resolved}, nil
}

// Validate checks arguments against the schema. Absent ones count as an empty object.
func (s *Schema) Validate(args []byte) (err error) {
	if s.resolved == nil {
		return nil
	}
	defer recoverAsError(&err)
	var instance any = map[string]any{}
	if !rawjson.Value(args).Absent() {
		instance = nil
		if err := json.Unmarshal(args, &instance, rawjson.Lenient); err != nil {
			return rawjson.Explain(err)
		}
	}
	return s.resolved.Validate(instance)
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

func resolve(root map[string]any) (_ *jsonschema.Resolved, err error) {
	defer recoverAsError(&err)
	encoded, err := rawjson.Marshal(root)
	if err != nil {
		return nil, err
	}
	var parsed jsonschema.Schema
	if err := stdjson.Unmarshal(encoded, &parsed); err != nil {
		return nil, err
	}
	return parsed.Resolve(nil)
}

// recoverAsError keeps a panic in the library, on a page's odd schema, from ending the server.
func recoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
