package mask

import (
	"slices"
	"strings"
)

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

// firstGroup returns the number and the place of the first group that took part in a match.
func firstGroup(match []int) (int, span) {
	group := 1
	for match[2*group] < 0 {
		group++
	}
	return group, span{match[2*group], match[2*group+1]}
}

// hide replaces the secrets of a line. Those that overlap become one.
func hide(line string, secrets []span) string {
	if len(secrets) == 0 {
		return line
	}
	slices.SortFunc(secrets, func(a, b span) int { return a.start - b.start })
	var masked strings.Builder
	done := 0
	for _, secret := range secrets {
		if secret.start >= done && secret.start < secret.end {
			masked.WriteString(line[done:secret.start] + hidden)
		}
		done = max(done, secret.end)
	}
	masked.WriteString(line[done:])
	return masked.String()
}

func startsWithAny(text, chars string) bool {
	return text != "" && strings.IndexByte(chars, text[0]) >= 0
}

func endsWithAny(text, chars string) bool {
	return text != "" && startsWithAny(text[len(text)-1:], chars)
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
