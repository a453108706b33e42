package terminal

import (
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// Width returns a terminal's columns, and 0 for any other file.
func Width(file *os.File) int {
	columns, _, _ := term.GetSize(int(file.Fd()))
	return columns
}

// Wrap breaks text between words, into lines of at most width characters where the words allow.
// A `command` stays whole, so that it can be copied. With a width below 1 nothing is broken.
func Wrap(text string, width int) string {
	if width < 1 {
		return text
	}
	words := regexp.MustCompile(" *(`[^`]*`|[^ ])+")
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		var wrapped strings.Builder
		column := 0
		for _, word := range words.FindAllString(line, -1) {
			if column > 0 && column+utf8.RuneCountInString(word) > width {
				wrapped.WriteByte('\n')
				word = strings.TrimLeft(word, " ")
				column = 0
			}
			wrapped.WriteString(word)
			column += utf8.RuneCountInString(word)
		}
		lines[i] = wrapped.String()
	}
	return strings.Join(lines, "\n")
}
