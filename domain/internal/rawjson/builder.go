package rawjson

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Builder writes one JSON object, member by member.
type Builder []byte

// NewBuilder begins an object with room for about size bytes.
func NewBuilder(size int) Builder { return append(make(Builder, 0, size), '{') }

func (b Builder) key(name string) Builder {
	if len(b) > 1 {
		b = append(b, ',')
	}
	b, _ = jsontext.AppendQuote(b, name) // invalid UTF-8 is replaced
	return append(b, ':')
}

// String adds a string member.
func (b Builder) String(name, text string) Builder {
	b, _ = jsontext.AppendQuote(b.key(name), text) // invalid UTF-8 is replaced
	return b
}

// OptionalString adds a string member unless text is empty.
func (b Builder) OptionalString(name, text string) Builder {
	if text == "" {
		return b
	}
	return b.String(name, text)
}

// Bool adds a boolean member.
func (b Builder) Bool(name string, value bool) Builder {
	if value {
		return append(b.key(name), "true"...)
	}
	return append(b.key(name), "false"...)
}

// Flag adds a member that is present only when true.
func (b Builder) Flag(name string, set bool) Builder {
	if !set {
		return b
	}
	return b.Bool(name, true)
}

// Raw adds a valid JSON value exactly as written, unless it is empty.
func (b Builder) Raw(name string, value []byte) Builder {
	if len(value) == 0 {
		return b
	}
	return append(b.key(name), value...)
}

// End closes the object.
func (b Builder) End() []byte { return append(b, '}') }

// Marshal encodes a Go value, keeping the spelling of raw JSON inside it.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true), json.Deterministic(true))
}
