package watch

import (
	"slices"
	"strings"
)

// beginsWithAny runs on most lines, and so looks at one byte before it compares more.
func beginsWithAny(text string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && text[0] == prefix[0] && strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// skipSpace returns text less its indent.
func skipSpace(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// hasShape reports whether text begins with shape, in which 0 stands for any digit, and x for any hexadecimal one.
func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if c, want := text[i], shape[i]; c != want && (want != '0' || !isDigit(c)) && (want != 'x' || !isHex(c)) {
			return false
		}
	}
	return true
}

func spanOf(text string, belongs func(byte) bool) int {
	length := 0
	for length < len(text) && belongs(text[length]) {
		length++
	}
	return length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isHex(c byte) bool { return classes[c]&hex != 0 }

func firstWord(text string) string {
	if end := strings.IndexByte(text, ' '); end >= 0 {
		return text[:end]
	}
	return text
}

func isAlphanumeric(c byte) bool { return classes[c]&alphanumeric != 0 }

const (
	digit = 1 << iota
	hex
	alphanumeric
	// inWord includes all that is not ASCII.
	inWord
)

// classes spares the loops over each event's bytes their comparisons.
var classes = func() (table [256]uint8) {
	for c := range table {
		switch c := byte(c); {
		case isDigit(c):
			table[c] = digit | hex | alphanumeric | inWord
		case 'a' <= c|' ' && c|' ' <= 'f':
			table[c] = hex | alphanumeric | inWord
		case isLower(c) || isUpper(c):
			table[c] = alphanumeric | inWord
		case c >= 0x80:
			table[c] = inWord
		}
	}
	return table
}()

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
