package output

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf8"
)

const escape = '\x1b'

// Clean returns the text that a terminal would be left showing: no colours, links or
// titles, and only the last state of what was redrawn. Lines end in "\n", and bytes that
// are not UTF-8 become U+FFFD. What was cleared off the whole screen is kept.
func Clean(text string) string {
	if plain, ok := withoutColours(text); ok {
		return valid(plain)
	}
	s := screen{rows: [][]byte{nil}}
	for text != "" {
		plain := plainLength(text)
		if plain > 0 {
			s.print(text[:plain])
			text = text[plain:]
		} else {
			text = s.control(text)
		}
	}
	return valid(string(bytes.Join(s.rows, []byte("\n"))))
}

// withoutColours is the short way for a line with no control but colours, as nearly all of a log's are.
func withoutColours(text string) (plain string, ok bool) {
	length := plainLength(text)
	if length == len(text) {
		return text, true
	}
	var kept strings.Builder
	kept.Grow(len(text))
	for length < len(text) {
		sequence, found := strings.CutPrefix(text[length:], "\x1b[")
		_, final, rest := splitSequence(sequence, '@')
		if !found || final != 'm' {
			return "", false
		}
		kept.WriteString(text[:length])
		text, length = rest, plainLength(rest)
	}
	kept.WriteString(text)
	return kept.String(), true
}

// valid asks first, since utf8.ValidString is many times quicker on text that needs nothing.
func valid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// CleanWhole is [Clean] for a text that has ended. If that has no line feed at all, its carriage returns end its lines, and redraw nothing.
func CleanWhole(text string) string {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return Clean(text)
}

// plainLength returns how much of text comes before a control character.
func plainLength(text string) int {
	at := 0
	for at+8 <= len(text) && isPrintableASCII(binary.LittleEndian.Uint64([]byte(text[at:at+8]))) {
		at += 8
	}
	for ; at < len(text); at++ {
		if c := text[at]; c == '\n' || isControl(c) {
			return at
		}
	}
	return len(text)
}

// isPrintableASCII tests eight bytes at once. One below a space, or above "~", sets a top bit in the difference or the sum.
func isPrintableASCII(eight uint64) bool {
	const each = 0x0101010101010101
	return ((eight-' '*each)|(eight+each)|eight)&(0x80*each) == 0
}

// screen is a terminal with no columns: text printed at the start of a row replaces the whole row.
type screen struct {
	rows    [][]byte
	row     int  // the cursor's
	atStart bool // the cursor has gone back to the start of its row
}

func (s *screen) print(text string) {
	if s.atStart {
		s.clearRow()
	}
	s.atStart = false
	s.rows[s.row] = append(s.rows[s.row], text...)
}

func (s *screen) clearRow() { s.rows[s.row] = s.rows[s.row][:0] }

func (s *screen) backspace(count int) {
	for ; count > 0 && len(s.rows[s.row]) > 0; count-- {
		_, size := utf8.DecodeLastRune(s.rows[s.row])
		s.rows[s.row] = s.rows[s.row][:len(s.rows[s.row])-size]
	}
}

// moveTo puts the cursor at the start of a row, or of the nearest one that exists.
func (s *screen) moveTo(row int) {
	s.row = max(0, min(row, len(s.rows)-1))
	s.atStart = true
}

// control acts on the control character or sequence that text begins with, and returns the rest.
func (s *screen) control(text string) string {
	switch text[0] {
	case '\n':
		if s.row == len(s.rows)-1 {
			s.rows = append(s.rows, nil)
		}
		s.moveTo(s.row + 1)
	case '\r':
		s.atStart = true
	case '\b':
		s.backspace(1)
	case escape:
		return s.sequence(text[1:])
	}
	return text[1:]
}

// sequence reads what follows an escape character, by the grammar of ECMA-48, and returns the rest.
func (s *screen) sequence(text string) string {
	if text == "" {
		return ""
	}
	switch text[0] {
	case ']', 'P', '_', '^', 'X':
		// A title, link or image. One that was cut short takes no more than its own line.
		end := strings.IndexAny(text, "\a\x1b\n")
		if end < 0 {
			return ""
		}
		return text[end:]
	case '[':
		parameters, command, rest := splitSequence(text[1:], '@')
		s.command(command, parameters)
		return rest
	}
	_, _, rest := splitSequence(text, '0')
	return rest
}

// splitSequence finds the byte that ends a sequence: the first from lowestFinal up to "~". It is 0 if the sequence was cut short.
func splitSequence(text string, lowestFinal byte) (parameters string, final byte, rest string) {
	end := 0
	for end < len(text) && ' ' <= text[end] && text[end] < lowestFinal {
		end++
	}
	if end == len(text) || text[end] < ' ' || text[end] > '~' {
		return "", 0, text[end:]
	}
	return text[:end], text[end], text[end+1:]
}

func (s *screen) command(final byte, parameters string) {
	number, _ := strconv.ParseUint(parameters, 10, 16) // none means 0
	count := max(int(number), 1)
	switch final {
	case 'A', 'F': // up
		s.moveTo(s.row - count)
	case 'B', 'E': // down
		s.moveTo(s.row + count)
	case 'D': // left
		s.backspace(count)
	case 'G': // to a column
		s.atStart = count == 1
	case 'K': // erase in the row; with 0, from the cursor on
		if number > 0 || s.atStart {
			s.clearRow()
		}
	case 'J': // with 0, erase from the cursor down
		if number == 0 {
			s.rows = s.rows[:s.row+1]
			s.command('K', "")
		}
	}
}
