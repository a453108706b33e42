package rawjson

import "bytes"

// parsePlain recognises a compact object whose values are strings with no
// escapes, booleans or single digits. That is the shape of nearly every
// envelope and text chunk, and it needs no decoder (BenchmarkFrameDecode).
// For anything else it reports false, and the decoder decides.
func parsePlain(data []byte, into Object) (Object, bool) {
	// The first member follows a brace, and each later one a comma.
	for opening := byte('{'); len(data) > 0 && data[0] == opening; opening = ',' {
		data = data[1:]
		nameEnd := plainStringLength(data)
		if nameEnd == 0 || nameEnd == len(data) || data[nameEnd] != ':' {
			return nil, false
		}
		name, rest := data[1:nameEnd-1], data[nameEnd+1:]
		valueEnd := plainValueLength(rest)
		if valueEnd == 0 {
			return nil, false
		}
		into = append(into, Member{name, rest[:valueEnd:valueEnd]})
		data = rest[valueEnd:]
		if string(data) == "}" {
			return into, true
		}
	}
	return nil, false
}

// plainValueLength returns the length of the plain value that data begins with, or 0 if there
// is none.
func plainValueLength(data []byte) int {
	switch {
	case len(data) > 0 && '0' <= data[0] && data[0] <= '9':
		return 1
	case bytes.HasPrefix(data, []byte("true")):
		return len("true")
	case bytes.HasPrefix(data, []byte("false")):
		return len("false")
	}
	return plainStringLength(data)
}

// endsPlainText marks the bytes that end a string, or show that it needs the decoder.
var endsPlainText = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

// plainStringLength returns the length, with its quotes, of the string that data begins with.
// It returns 0 if there is none, or if it has an escape or a control character.
func plainStringLength(data []byte) int {
	if len(data) == 0 || data[0] != '"' {
		return 0
	}
	for i, c := range data[1:] {
		if endsPlainText[c] {
			if c == '"' {
				return i + 2
			}
			break
		}
	}
	return 0
}
