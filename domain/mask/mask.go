// Package mask hides secrets in text that goes to the model, and leaves the evidence around them.
//
// The cases in testdata/masking.json, at the repository's root, are its rules, which the overlay shares.
// It reads every line that watch sends, so it scans by hand, with no regexp.
package mask

import (
	"strings"
)

// hidden stands where a secret stood.
const hidden = "•••"

// Masker masks secrets. A nil one masks nothing.
type Masker struct {
	known []string // the secrets of the environment, longest first
}

// New returns a masker that also knows the secrets among variables, which are written NAME=value.
func New(variables []string) *Masker { return &Masker{known: secretsAmong(variables)} }

// Text masks a whole text.
func (m *Masker) Text(text string) string {
	if m == nil {
		return text
	}
	var masked strings.Builder
	var keys PrivateKeys
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		masked.WriteString(m.Line(keys.Mask(content)))
		masked.WriteString(line[len(content):])
	}
	return masked.String()
}

// Line masks one line, but for private keys, which span several and need a [PrivateKeys].
func (m *Masker) Line(line string) string {
	if m == nil {
		return line
	}
	for _, secret := range m.known {
		if strings.Contains(line, secret) {
			line = strings.ReplaceAll(line, secret, hidden)
		}
	}
	edit := editor{line: line}
	for at := 0; at < len(line); {
		end := at + spanOf(line[at:], isWordByte)
		if end == at {
			at++
			// In a quoted string, the n of \n is no part of the next word.
			if line[at-1] == '\\' && at < len(line) && (line[at] == 'n' || line[at] == 't') {
				at++
			}
			continue
		}
		secret := secretAt(line, span{at, end})
		edit.hide(secret)
		at = max(end, secret.end)
	}
	return edit.result()
}

// secretAt returns the secret that a word begins or announces, or an empty span.
func secretAt(line string, word span) span {
	text, rest := word.of(line), line[word.end:]
	if length := tokenLength(text, rest); length > 0 {
		return span{word.start, word.start + length}
	}
	switch {
	case strings.HasPrefix(rest, "://"):
		return urlPassword(rest[len("://"):]).after(word.end + len("://"))
	case text == "Bearer" || text == "bearer":
		return bearerToken(rest).after(word.end)
	}
	if len(text) < len("key") || isDigit(text[0]) {
		return span{} // no name, and a log's times have many such words
	}
	if len(rest) > 1 && rest[0] == ' ' && isAlphanumeric(rest[1]) && text[0] != '-' {
		return span{} // a word of a sentence, as most are: only a flag takes its value after a bare space
	}
	return namedValue(line[:word.start], text, rest).after(word.end)
}

// urlPassword finds the password in what follows a URL's "://".
func urlPassword(rest string) span {
	authority := rest[:lengthUntil(rest, "/?# \t\"<>")]
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at < colon {
		return span{}
	}
	return span{colon + 1, at}
}
