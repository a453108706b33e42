package watch

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// shownLineBytes is how much of one line is sent.
	shownLineBytes = 2 << 10
	// shownPartBytes is the unit of what is sent of a line whose match is further in.
	shownPartBytes = shownLineBytes / 8
)

// pattern picks the lines to send.
type pattern struct {
	regexp *regexp.Regexp
	// word is set if the pattern is plain text, as most are, which needs no regexp.
	word string
}

// newPattern takes nil for a pattern that matches every line.
func newPattern(given *regexp.Regexp) pattern {
	if given == nil {
		return pattern{}
	}
	if word := given.String(); regexp.QuoteMeta(word) == word {
		return pattern{word: word}
	}
	return pattern{regexp: given}
}

func (p pattern) isAll() bool { return p == pattern{} }

func (p pattern) matches(line string) bool {
	if p.regexp != nil {
		return p.regexp.MatchString(line)
	}
	return strings.Contains(line, p.word)
}

// find returns where the first match begins and ends, or zeros.
func (p pattern) find(line string) (start, end int) {
	if p.regexp != nil {
		if found := p.regexp.FindStringIndex(line); found != nil {
			return found[0], found[1]
		}
	} else if at := strings.Index(line, p.word); at >= 0 {
		return at, at + len(p.word)
	}
	return 0, 0
}

// shorten keeps the start of a long line, and the parts around the two ends of its match.
func (p pattern) shorten(line string) string {
	if len(line) <= shownLineBytes {
		return line
	}
	const unit = shownPartBytes
	parts := [][2]int{{0, shownLineBytes}}
	if start, end := p.find(line); end > shownLineBytes-3*unit {
		parts = [][2]int{{0, 2 * unit}, {start - unit, start + unit}, {end - unit, end + 3*unit}}
	}
	var shown strings.Builder
	at := 0
	for _, part := range parts {
		from, to := characterAt(line, max(at, part[0])), characterAt(line, max(at, part[1]))
		if from > at {
			shown.WriteString(" [… cut …] ")
		}
		shown.WriteString(line[from:to])
		at = to
	}
	if at < len(line) {
		shown.WriteString(" [… cut]")
	}
	return shown.String()
}

// characterAt returns the start of the character that has an offset, or the end of the text.
func characterAt(text string, offset int) int {
	if offset >= len(text) {
		return len(text)
	}
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
