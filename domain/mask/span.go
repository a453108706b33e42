package mask

import "strings"

// span is a part of a line. The zero value is none.
type span struct{ start, end int }

func (s span) of(line string) string { return line[s.start:s.end] }

// after moves a span that was found in the text from offset on.
func (s span) after(offset int) span {
	if s.start == s.end {
		return span{}
	}
	return span{offset + s.start, offset + s.end}
}

// editor hides parts of a line, from left to right. It copies nothing until it has one.
type editor struct {
	line   string
	edited []byte
	done   int // how much of the line is in edited
}

func (e *editor) hide(secret span) {
	if secret.start == secret.end {
		return
	}
	e.edited = append(append(e.edited, e.line[e.done:secret.start]...), hidden...)
	e.done = secret.end
}

func (e *editor) result() string {
	if e.edited == nil {
		return e.line
	}
	return string(e.edited) + e.line[e.done:]
}

func spanOf(text string, belongs func(byte) bool) int {
	length := 0
	for length < len(text) && belongs(text[length]) {
		length++
	}
	return length
}

// lengthUntil returns how much of text comes before the first of the stops.
func lengthUntil(text, stops string) int {
	if end := strings.IndexAny(text, stops); end >= 0 {
		return end
	}
	return len(text)
}

func has(text string, kind func(byte) bool) bool {
	return spanOf(text, func(c byte) bool { return !kind(c) }) < len(text)
}

func isSpace(c byte) bool        { return c == ' ' || c == '\t' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool       { return isLower(c | ('a' - 'A')) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isWordByte(c byte) bool     { return isAlphanumeric(c) || c == '_' || c == '-' }
