package output

import (
	"strings"
	"unicode/utf8"
)

// DropColours removes the sequences that set a colour or a style, and nothing else.
func DropColours(text string) string {
	if !strings.Contains(text, "\x1b[") {
		return text
	}
	var kept strings.Builder
	kept.Grow(len(text))
	for {
		before, sequence, found := strings.Cut(text, "\x1b[")
		parameters, final, rest := splitSequence(sequence, '@')
		switch {
		case !found:
			kept.WriteString(text)
			return kept.String()
		case final == 'm' && strings.Trim(parameters, "0123456789;:") == "":
			// tput puts the first of these before each reset, and grep and GCC the second after each colour.
			kept.WriteString(strings.TrimSuffix(before, "\x1b(B"))
			text = strings.TrimPrefix(rest, "\x1b[K")
		default:
			kept.WriteString(text[:len(text)-len(sequence)])
			text = sequence
		}
	}
}

// UnixLines turns CRLF into LF if every line ends so. Otherwise the difference may be what the text is about.
func UnixLines(text string) string {
	if strings.Count(text, "\r\n") != strings.Count(text, "\n") {
		return text
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// ControlsShown stands in a prompt whose data [ShowControls] has changed.
const ControlsShown = "A symbol such as ␍, for a carriage return, stands for a control character."

// ShownLength returns the length of what [ShowControls] makes of text.
func ShownLength(text string) int {
	length := len(text)
	for i := range len(text) {
		if isControl(text[i]) {
			length += utf8.RuneLen('␍') - 1
		}
	}
	if !strings.Contains(text, "\n") {
		length += strings.Count(text, "\r")
	}
	return length
}

// ShowControls puts Unicode's symbol in place of each control character but tab and line feed.
// In a text with no line feed, each carriage return also ends a line.
func ShowControls(text string) string {
	length := ShownLength(text)
	if length == len(text) {
		return text
	}
	endsLines := !strings.Contains(text, "\n")
	var shown strings.Builder
	shown.Grow(length)
	for i := range len(text) {
		switch c := text[i]; {
		case !isControl(c):
			shown.WriteByte(c)
		case c == '\x7f':
			shown.WriteRune('␡')
		case c == '\r' && endsLines:
			shown.WriteString("␍\n")
		default:
			shown.WriteRune('␀' + rune(c))
		}
	}
	return shown.String()
}

func isControl(c byte) bool { return c < ' ' && c != '\t' && c != '\n' || c == '\x7f' }
