// Package batchfile passes arguments unchanged through a Windows batch file, such as npm's claude.cmd.
//
// Windows hands a batch file to cmd.exe, which Go's own quoting is not made for: it would act on a & in a prompt.
package batchfile

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
)

// shellCharacters are those that cmd.exe acts on outside quotes.
const shellCharacters = "&|<>^()"

// Is reports whether a path names a batch file.
func Is(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// commandLine returns the line on which cmd.exe runs a batch file.
func commandLine(path string, args []string) (string, error) {
	var line quoter
	line.add(path)
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", fmt.Errorf("%s is a batch file, which cannot be given an argument with a line break", path)
		}
		line.text.WriteByte(' ')
		line.add(arg)
	}
	// With /s, cmd.exe takes off only the outermost quotes.
	return `cmd.exe /d /e:on /v:off /s /c "` + line.text.String() + `"`, nil
}

// quoter writes for two readers: cmd.exe, and the program to which the batch file passes its arguments.
//
// Programs disagree on "", so a quote in the text is written as \". But cmd.exe counts that one too, and from
// there on one reader is inside quotes while the other is outside. So each character gets the quotes that it needs.
type quoter struct {
	text                       strings.Builder
	shellInside, programInside bool
	// backslashes is how many the text ends with.
	backslashes int
}

func (q *quoter) add(arg string) {
	// A plain word stays bare, since a batch file that compares %1 sees its quotes too.
	if arg == "" || strings.ContainsFunc(arg, needsQuotes) {
		q.toggleQuotes()
	}
	for _, c := range arg {
		switch {
		case c == '"':
			q.writeQuote(`\"`)
			continue
		case (c == ' ' || c == '\t') && !q.programInside, strings.ContainsRune(shellCharacters, c) && !q.shellInside:
			q.toggleQuotes()
		}
		q.write(c)
	}
	if q.programInside {
		q.toggleQuotes()
	}
	q.backslashes = 0
}

func needsQuotes(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(`-_./:\`, c)
}

func (q *quoter) write(c rune) {
	q.text.WriteRune(c)
	if c == '%' {
		// A percent sign has no escape. An empty slice of a variable after it keeps it from starting a name.
		q.text.WriteString(`%cd:~,%`)
	}
	q.backslashes++
	if c != '\\' {
		q.backslashes = 0
	}
}

func (q *quoter) toggleQuotes() {
	q.writeQuote(`"`)
	q.programInside = !q.programInside
}

// writeQuote doubles the backslashes before a quote, as programs expect.
func (q *quoter) writeQuote(quote string) {
	q.text.WriteString(strings.Repeat(`\`, q.backslashes) + quote)
	q.backslashes = 0
	q.shellInside = !q.shellInside
}
