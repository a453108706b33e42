package output

import (
	"strings"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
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

// Controls says how a text's control characters, other than tab and line feed, are to show.
//
// Each becomes Unicode's symbol for it. Only a carriage return that ends a line stays as it is, unless
// the text looks like a diff, in which the symbol is all that tells two lines apart.
type Controls struct {
	text       string
	keepsEnds  bool
	onlyCR     bool
	kept, seen int
}

// ControlsIn reads a text.
func ControlsIn(text string) Controls {
	isDiff := strings.Contains(text, "\n+") || strings.Contains(text, "\n-")
	c := Controls{text: text, keepsEnds: !isDiff, onlyCR: !strings.Contains(text, "\n")}
	for i := range len(text) {
		if isControl(text[i]) {
			if c.seen++; c.stays(i) {
				c.kept++
			}
		}
	}
	return c
}

func (c Controls) stays(at int) bool {
	return c.keepsEnds && c.text[at] == '\r' && (c.onlyCR || strings.HasPrefix(c.text[at:], "\r\n"))
}

// Length returns the length of [Controls.Shown].
func (c Controls) Length() int { return len(c.text) + (c.seen-c.kept)*(utf8.RuneLen('␍')-1) }

// Notes returns the sentences that tell a reader of them, each after a space.
func (c Controls) Notes() (notes string) {
	if c.kept > 0 {
		notes = " Of its lines, " + units.Count(int64(c.kept)) + " end in a carriage return."
	}
	if c.seen > c.kept {
		notes += " A symbol such as ␍, for a carriage return, stands for a control character."
	}
	return notes
}

// Shown returns the text with the symbols.
func (c Controls) Shown() string {
	if c.seen == c.kept {
		return c.text
	}
	var shown strings.Builder
	shown.Grow(c.Length())
	for i := range len(c.text) {
		switch char := c.text[i]; {
		case !isControl(char) || c.stays(i):
			shown.WriteByte(char)
		case char == '\x7f':
			shown.WriteRune('␡')
		default:
			shown.WriteRune('␀' + rune(char))
		}
	}
	return shown.String()
}

func isControl(c byte) bool { return c < ' ' && c != '\t' && c != '\n' || c == '\x7f' }
