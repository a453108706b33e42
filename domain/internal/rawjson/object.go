// Package rawjson reads and writes JSON without interpreting the values in it,
// so that what is relayed keeps its spelling and nothing large is copied.
package rawjson

import (
	"bytes"
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is one valid JSON value, as written. It is nil where a key is absent.
type Value []byte

// Absent reports whether the value is missing or null.
func (v Value) Absent() bool { return len(v) == 0 || v[0] == 'n' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return len(v) > 0 && v[0] == '"' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsBool reports whether the value is true or false.
func (v Value) IsBool() bool { return len(v) > 0 && (v[0] == 't' || v[0] == 'f') }

// IsTrue reports whether the value is true.
func (v Value) IsTrue() bool { return len(v) > 0 && v[0] == 't' }

// Unquoted returns a string's text, and nil for any other value. The result may
// share memory with v. Half a surrogate pair becomes U+FFFD.
func (v Value) Unquoted() []byte {
	if !v.IsString() {
		return nil
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v) // v is valid JSON, so the only possible error is half a pair
	return text
}

// Text is Unquoted as a string.
func (v Value) Text() string { return string(v.Unquoted()) }

// Object returns an object's members, and none for any other value.
func (v Value) Object() Object {
	if !v.IsObject() {
		return nil
	}
	members, _ := Parse(v, nil) // a Value is valid already
	return members
}

// Member is one key of an object with its value.
type Member struct {
	name  []byte
	value Value
}

// Object is the members of a JSON object, in order.
type Object []Member

// Get returns the value of the last member with exactly that name.
func (o Object) Get(name string) Value {
	for i := len(o) - 1; i >= 0; i-- {
		if string(o[i].name) == name {
			return o[i].value
		}
	}
	return nil
}

// scanner decodes from a bytes.Buffer, which jsontext reads in place.
type scanner struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Parse validates data as one JSON object and appends its members to into.
// They share memory with data. On an error, the members before it are returned.
func Parse(data []byte, into Object) (Object, error) {
	data, err := Clean(data)
	if err != nil {
		return into, err
	}
	if members, ok := parsePlain(data, into); ok {
		return members, nil
	}
	return decode(data, into)
}

// decode is Parse for any JSON, by way of the full decoder.
func decode(data []byte, into Object) (Object, error) {
	s := scanners.Get().(*scanner)
	defer func() {
		s.reset(nil) // the pool must not keep the message alive
		scanners.Put(s)
	}()
	s.reset(data)

	first, err := s.decoder.ReadToken()
	if err != nil {
		return into, Explain(err)
	}
	if first.Kind() != '{' {
		return into, errors.New("not a JSON object")
	}
	for s.decoder.PeekKind() != '}' {
		name, err := s.readValue(data)
		if err != nil {
			return into, Explain(err)
		}
		value, err := s.readValue(data)
		if err != nil {
			return into, Explain(err)
		}
		if err := checkDepth(value); err != nil {
			return into, err
		}
		into = append(into, Member{name.Unquoted(), value})
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return into, Explain(err)
	}
	if len(bytes.Trim(data[s.decoder.InputOffset():], " \t\r\n")) > 0 {
		return into, errors.New("not valid JSON: more follows the object")
	}
	return into, nil
}

// Leading returns the members that lie whole in the first 4 KiB of a message
// that is too large or too broken to parse.
func Leading(message []byte) Object {
	members, _ := Parse(bytes.ToValidUTF8(message[:min(len(message), 4<<10)], []byte("?")), nil)
	return members
}

func (s *scanner) reset(data []byte) {
	s.input = *bytes.NewBuffer(data)
	s.decoder.Reset(&s.input, Lenient)
}

// readValue returns the next value as a slice of data. The decoder's own result is valid only
// until its next read.
func (s *scanner) readValue(data []byte) (Value, error) {
	value, err := s.decoder.ReadValue()
	end := int(s.decoder.InputOffset())
	return data[end-len(value) : end : end], err
}

// Clone returns a copy that outlasts the message, or nil if the value is absent.
func (v Value) Clone() []byte {
	if v.Absent() {
		return nil
	}
	return bytes.Clone(v)
}
