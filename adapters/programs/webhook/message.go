package webhook

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// message is a request, whoever sent it. Its body is nil until that has been read.
type message struct {
	header http.Header
	body   []byte
}

// field reads a fact from a message, or gives "".
type field func(*message) string

func (f field) of(m *message) string {
	if f == nil {
		return ""
	}
	return f(m)
}

func inHeader(name string) field { return func(m *message) string { return m.header.Get(name) } }

// inBody reads a string or a number from a body in JSON, by the names of the members that lead to it.
func inBody(path ...string) field {
	return func(m *message) string {
		value := jsontext.Value(m.body)
		for _, name := range path {
			var members map[string]jsontext.Value
			_ = json.Unmarshal(value, &members, lenient()) // any other value has no members
			value = members[name]
		}
		if value.Kind() == '0' {
			return string(value)
		}
		var text string
		_ = json.Unmarshal(value, &text, lenient()) // any other value is no fact
		return text
	}
}

func firstOf(fields ...field) field {
	return func(m *message) string {
		for _, each := range fields {
			if value := each(m); value != "" {
				return value
			}
		}
		return ""
	}
}

func isJSON(body []byte) bool { return jsontext.Value(body).IsValid(lenient()) }

// lenient takes JSON as senders write it, since their bodies are only passed on.
func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
