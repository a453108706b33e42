// Package terminal writes for people, and keeps senders' text from acting on their terminal.
package terminal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Is reports whether file is a terminal.
func Is(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Line escapes all that a terminal would act on, line breaks included.
func Line(text string) string { return escape(text, "") }

// Text is like [Line], but keeps line breaks and tabs.
func Text(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

// For returns text unchanged for a file or a pipe, and escaped for a terminal.
func For(file *os.File, text string) string {
	if Is(file) {
		return Text(text)
	}
	return text
}

// escape replaces control characters, other than those in keep, with \u escapes. JSON spells
// them the same way, so a line of JSON keeps its meaning.
func escape(text, keep string) string {
	needsEscape := func(c rune) bool {
		reordersText := c > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, c)
		return (unicode.IsControl(c) || reordersText) && !strings.ContainsRune(keep, c)
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped strings.Builder
	for _, c := range text {
		if needsEscape(c) {
			fmt.Fprintf(&escaped, `\u%04x`, c)
		} else {
			escaped.WriteRune(c)
		}
	}
	return escaped.String()
}

// Colour is an ANSI text style.
type Colour string

// The colours in use.
const (
	Dim    Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// Painter returns a function that colours text if file is a terminal that wants it.
func Painter(file *os.File) func(Colour, string) string {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !takesEscapes(file) {
		return func(_ Colour, text string) string { return text }
	}
	return func(colour Colour, text string) string { return "\x1b[" + string(colour) + "m" + text + "\x1b[0m" }
}

// OpenKeyboard opens the terminal that shows stderr, for reading. That works while stdin is a pipe.
func OpenKeyboard() (*os.File, error) {
	switch {
	case !Is(os.Stderr):
		return nil, errors.New("stderr is no terminal")
	case runtime.GOOS == "windows":
		return os.Open("CONIN$")
	}
	return os.Open("/dev/tty")
}

// Confirm asks a question whose answer is no unless the user says yes.
func Confirm(question string) (bool, error) {
	answer, err := Ask(question + " [y/N] ")
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), err
}

// Ask shows a question on stderr and returns the line typed in answer.
func Ask(question string) (string, error) {
	fmt.Fprint(os.Stderr, question)
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err == io.EOF {
		fmt.Fprintln(os.Stderr)
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}
