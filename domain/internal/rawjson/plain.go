package rawjson

import (
	"bytes"
	"unicode/utf8"
)

// SolePlainString recognises an object with one string member and no escapes,
// whose text up to the value is exactly opening, and returns that value. For
// anything else it returns nil, and [Parse] decides. It is the shape of nearly
// every streamed text chunk, and skips the decoder (BenchmarkTextFrame).
func SolePlainString(data []byte, opening string) Value {
	if len(data) < len(opening)+len(`""}`) || string(data[:len(opening)]) != opening {
		return nil
	}
	value := data[len(opening) : len(data)-1]
	if value[0] != '"' || !bytes.HasSuffix(data, []byte(`"}`)) {
		return nil
	}
	for _, c := range value[1 : len(value)-1] {
		if c < ' ' || c == '"' || c == '\\' {
			return nil
		}
	}
	if !utf8.Valid(value) {
		return nil
	}
	return value
}
