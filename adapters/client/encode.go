package client

import (
	stdjson "encoding/json"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// encode is for the protocol's own values.
func encode(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// encodeCallers is for a value of the calling program's, whose tags and types are written for encoding/json.
func encodeCallers(value any) ([]byte, error) { return stdjson.Marshal(value) }
