package rawjson

import "bytes"

// parsePlain recognises a compact object whose values are strings with no
// escapes, booleans or single digits. That is the shape of nearly every
// envelope and text chunk, and it needs no decoder (BenchmarkFrameDecode).
// For anything else it reports false, and the decoder decides.
func parsePlain(data []byte, into Object) (Object, bool) {
	for opening := byte('{'); len(data) > 0 && data[0] == opening; opening = ',' {
		data = data[1:]
		nameEnd := plainString(data)
		if nameEnd == 0 || nameEnd == len(data) || data[nameEnd] != ':' {
			return nil, false
		}
		name, rest := data[1:nameEnd-1], data[nameEnd+1:]
		valueEnd := plainValue(rest)
		if valueEnd == 0 {
			return nil, false
		}
		into, data = append(into, Member{name, rest[:valueEnd:valueEnd]}), rest[valueEnd:]
		if string(data) == "}" {
			return into, true
		}
	}
	return nil, false
}

// plainValue returns the length of the value that data begins with, or 0.
func plainValue(data []byte) int {
	switch {
	case len(data) > 0 && '0' <= data[0] && data[0] <= '9':
		return 1
	case bytes.HasPrefix(data, []byte("true")):
		return len("true")
	case bytes.HasPrefix(data, []byte("false")):
		return len("false")
	}
	return plainString(data)
}

var endsPlainText = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

func plainString(data []byte) int {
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
