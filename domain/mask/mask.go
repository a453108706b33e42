// Package mask hides secrets in text that goes to the model, and leaves the evidence around them.
//
// The patterns are in rules.txt, and the cases that they must meet in testdata/masking.json, at the
// repository's root. The overlay shares both. A pattern runs only on a line that has one of its
// keywords, so most lines cost one pass, and the time grows in step with the text.
package mask

import (
	"slices"
	"strings"
)

// hidden stands where a secret stood.
const hidden = "•••"

// Masker masks secrets. A nil one masks nothing. It is safe for concurrent use.
type Masker struct {
	known []string // the secrets of the environment, longest first
	// ofAddresses adds the rule "addressParameter".
	ofAddresses bool
}

// Addresses returns the masker for the addresses of pages, which other origins and the model get to see.
func Addresses() *Masker { return &Masker{ofAddresses: true} }

// New returns a masker that also knows the secrets among variables, which are written NAME=value.
func New(variables []string) *Masker { return &Masker{known: secretsAmong(variables)} }

// Count returns how many values were masked to make masked of text.
func Count(text, masked string) int {
	return max(0, strings.Count(masked, hidden)-strings.Count(text, hidden))
}

// Text masks a whole text.
func (m *Masker) Text(text string) string {
	if m == nil {
		return text
	}
	var masked strings.Builder
	masked.Grow(len(text))
	var lines Lines
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		// A lone carriage return ends a value too, which would otherwise take the text after it along.
		for part := range strings.SplitAfterSeq(content, "\r") {
			words := strings.TrimSuffix(part, "\r")
			masked.WriteString(m.Line(lines.Mask(words)))
			masked.WriteString(part[len(words):])
		}
		masked.WriteString(line[len(content):])
	}
	return masked.String()
}

// Line masks one line, but for the secrets that only the lines before it give away, which need a [Lines].
func (m *Masker) Line(line string) string {
	if m == nil {
		return line
	}
	for _, secret := range m.known {
		if strings.Contains(line, secret) {
			line = strings.ReplaceAll(line, secret, hidden)
		}
	}
	secrets := secretsIn(line)
	if m.ofAddresses && strings.Contains(line, "=") {
		for _, match := range rule("addressParameter")().FindAllStringSubmatchIndex(line, -1) {
			name, value := span{match[2], match[3]}, span{match[4], match[5]}
			if text := value.of(line); looksRandom(text) && rule("randomBody").matches(text) && !strings.HasSuffix(wordsOf(name.of(line)), "_id_") {
				secrets = append(secrets, value)
			}
		}
	}
	return hide(line, secrets)
}

// secretsIn finds the secrets of a line, in no order. They may overlap.
func secretsIn(line string) (secrets []span) {
	var shapesTried uint64
	done := 0 // no name or token begins before this
	rules().keywords.each(line, func(at int, word keyword) {
		switch {
		case word.announces >= 0:
			if bit := uint64(1) << word.announces; shapesTried&bit == 0 {
				shapesTried |= bit
				secrets = append(secrets, rules().shapes[word.announces].secretsIn(line)...)
			}
		case at < done:
		case word.announces == beginsToken:
			if token := tokenAt(line, at, word.text); token != (span{}) {
				secrets, done = append(secrets, token), token.end
			}
		default:
			name := nameAround(line, at)
			done = name.end
			if value := valueOf(line, name); value != (span{}) {
				secrets, done = append(secrets, value), value.end
			}
		}
	})
	return secrets
}

func (s shape) secretsIn(line string) (secrets []span) {
	if !slices.ContainsFunc(s.needsOneOf, func(text string) bool { return strings.Contains(line, text) }) {
		return nil
	}
	for _, match := range s.pattern().FindAllStringSubmatchIndex(line, -1) {
		_, secret := firstGroup(match)
		if value := secret.of(line); !rule("noSecret").matches(value) && (!s.mustBeRandom || looksRandom(value)) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// tokenAt returns the well-known token that begins at a prefix, or an empty span.
func tokenAt(line string, at int, prefix string) span {
	rest, exact := strings.CutPrefix(line[at:], prefix)
	// In a quoted string, the n of \n is no part of the next word.
	afterEscape := at >= 2 && line[at-2] == '\\'
	if !exact || at > 0 && isWordByte(line[at-1]) && !afterEscape {
		return span{}
	}
	shape := "tokenBody"
	if rule("dottedPrefix").matches(prefix) {
		shape = "dottedBody"
	}
	body := rule(shape)().FindString(rest)
	if !rule("randomBody").matches(body) && (shape == "tokenBody" || body == "") {
		return span{}
	}
	return span{at, at + len(prefix) + len(body)}
}
