package mask

import (
	"slices"
	"strings"
)

const (
	// shortestValue is the least that is masked after a secret's name.
	shortestValue = 6
	// shortestGuess is the least that is masked where only its look shows a value to be a secret.
	shortestGuess = 8
)

var (
	// absences are what programs print for a secret that they lack, which is often the very fault.
	absences = []string{"undefined", "null", "nil", "None", "true", "false", "missing", "required", "[FILTERED]", "[REDACTED]", "<nil>"}
	// schemes come before one word of credentials in an Authorization header, and listSchemes before a list.
	schemes     = []string{"bearer", "basic", "token", "apikey", "api-key", "bot", "negotiate", "ntlm"}
	listSchemes = []string{"digest", "oauth", "aws4-hmac-sha256"}
)

// pair is a name and what follows it, as in NAME=value or "name": "value".
type pair struct {
	before, name string
	separator    string // with its spaces
	quote        string // around the value
	value        string // to its closing quote, or else to the end of the line
}

// namedValue finds the secret in rest, if the name before it announces one.
func namedValue(before, name, rest string) span {
	separator, found := separatorAfter(name, rest)
	if !found {
		return span{}
	}
	var find func(pair) span
	switch {
	case strings.HasPrefix(rest, "=") && before != "" && strings.IndexByte("?&#", before[len(before)-1]) >= 0:
		return parameterValue(name, rest[1:]).after(1)
	case endsIn(name, "authorization"):
		find = pair.credentials
	case endsIn(name, "cookie"):
		find = pair.cookies
	case namesSecret(name):
		find = pair.secret
	default:
		return span{}
	}
	p := pair{before: before, name: name, separator: separator.of(rest)}
	p.quote = quoteAt(rest[separator.end:])
	start := separator.end + len(p.quote)
	p.value = untilQuote(rest[start:], p.quote)
	return find(p).after(start)
}

// separatorAfter finds what stands between a name, less its closing quote, and its value.
func separatorAfter(name, rest string) (separator span, found bool) {
	start := len(quoteAt(rest))
	at := start + spanOf(rest[start:], isSpace)
	switch sign := rest[at:]; {
	case strings.HasPrefix(sign, "=="), strings.HasPrefix(sign, "::"):
		return span{}, false
	case strings.HasPrefix(sign, "=>"), strings.HasPrefix(sign, ":="):
		at += 2
	case strings.HasPrefix(sign, "="), strings.HasPrefix(sign, ":"):
		at++
	default:
		return span{0, at}, start == 0 && at > 0 && strings.HasPrefix(name, "--")
	}
	if rest[start:at] == "=" {
		return span{start, at}, true // in "TOKEN= make", the value is empty
	}
	return span{start, at + spanOf(rest[at:], isSpace)}, true
}

// quoteAt returns the quote that text begins with. It is escaped where JSON stands in a string.
func quoteAt(text string) string {
	switch {
	case strings.HasPrefix(text, `\"`):
		return text[:2]
	case strings.HasPrefix(text, `"`), strings.HasPrefix(text, "'"):
		return text[:1]
	}
	return ""
}

func untilQuote(text, quote string) string {
	if quote == "" {
		return text
	}
	for at := 0; at < len(text); at++ {
		if strings.HasPrefix(text[at:], quote) {
			return text[:at]
		}
		if text[at] == '\\' {
			at++
		}
	}
	return text
}

func (p pair) secret() span {
	value := p.value
	if p.quote == "" {
		value = firstWord(value)
	}
	if len(value) < shortestValue || isNoSecret(value) {
		return span{}
	}
	var secret bool
	switch {
	case p.quote != "":
		secret = !p.inSentence() || looksRandom(value)
	case isCode(p.name, value):
	case p.separator == "=" || p.separator == ": " && isCapitals(p.name):
		secret = true
	default:
		secret = looksRandom(value)
	}
	if !secret {
		return span{}
	}
	return span{0, len(value)}
}

// inSentence reports whether the name is an ordinary word, as in "Unexpected token: 'function'".
func (p pair) inSentence() bool {
	before, spaced := strings.CutSuffix(p.before, " ")
	return spaced && before != "" && isLetter(before[len(before)-1]) &&
		p.separator == ": " && spanOf(p.name[1:], isLower) == len(p.name)-1
}

// credentials finds those of an Authorization header, and leaves their scheme.
func (p pair) credentials() span {
	start := spanOf(p.value, func(c byte) bool { return c == '[' || c == '"' }) // Go prints a header's values as a list
	scheme := firstWord(p.value[start:])
	start += len(scheme)
	start += spanOf(p.value[start:], isSpace)
	word := firstWord(p.value[start:])
	switch {
	case slices.Contains(listSchemes, strings.ToLower(scheme)), strings.HasPrefix(p.value[start:], `token="`):
		return span{start, len(p.value)}
	case isNoSecret(word):
		return span{}
	case slices.Contains(schemes, strings.ToLower(scheme)), !looksRandom(scheme) && len(word) >= shortestGuess && looksRandom(word):
		return span{start, start + len(word)}
	}
	return p.secret()
}

// cookies finds all of a Cookie header, since any of them may be the session's.
func (p pair) cookies() span {
	if !strings.Contains(firstWord(p.value), "=") {
		return p.secret()
	}
	if p.quote != "" {
		return span{0, len(p.value)}
	}
	return span{0, lengthUntil(p.value, `"'`)}
}

// parameterValue finds the secret that begins rest, which follows "?name=".
func parameterValue(name, rest string) span {
	certain := namesSecret(name)
	if !certain && !maybeNamesSecret(name) {
		return span{}
	}
	value := firstWord(rest[:lengthUntil(rest, "&# ")])
	if isNoSecret(value) || !certain && (len(value) < shortestGuess || !looksRandom(value)) {
		return span{}
	}
	return span{0, len(value)}
}

// bearerToken finds the token in what follows the word Bearer.
func bearerToken(rest string) span {
	start := spanOf(rest, isSpace)
	word := firstWord(rest[start:])
	isLong := len(word) > len("authentications") && !isCode("", word)
	if start == 0 || len(word) < shortestGuess || isNoSecret(word) || !looksRandom(word) && !isLong {
		return span{}
	}
	return span{start, start + len(word)}
}

// firstWord returns the value that begins text, less the brackets and escapes that close around it.
func firstWord(text string) string {
	end := 0
	for end < len(text) && !endsValue(text[end:]) {
		end++
	}
	word := text[:end]
	if slices.Contains(absences, word) {
		return word
	}
	return strings.TrimRight(word, `)]}:\`)
}

// endsValue reports whether a value with no quotes ends before rest.
func endsValue(rest string) bool {
	switch rest[0] {
	case ' ', '\t', '"', '\'', '`':
		return true
	case ',', ';', '&': // it is part of a password, unless the value ends there anyway or a field follows
		name := spanOf(rest[1:], isWordByte)
		next := rest[1+name:]
		if name == 0 {
			return next == "" || strings.IndexByte(" \t\"'`", next[0]) >= 0
		}
		return strings.HasPrefix(next, "=") || strings.HasPrefix(next, ":")
	}
	return false
}

// isNoSecret reports whether a value is absent, or stands for one as $TOKEN does.
func isNoSecret(value string) bool {
	variable, isReference := strings.CutPrefix(value, "$")
	isReference = isReference && (strings.HasPrefix(variable, "{") || !has(variable, func(c byte) bool { return !isUpper(c) && c != '_' }))
	return isReference || value == hidden || slices.Contains(absences, value)
}

// isCode reports whether a value with no quotes is an expression, as in the source lines of a trace.
func isCode(name, value string) bool {
	path := spanOf(value, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' })
	if path == len(value) {
		return value == name || strings.Contains(value, ".") && namesSecret(value)
	}
	return path > 0 && (value[path] == '(' || value[path] == '[') && !has(value, isDigit)
}

// looksRandom takes any very long word too, so that no line is read again for each name in it.
func looksRandom(value string) bool {
	const longestWord = 100
	return !strings.Contains(value, " ") && (len(value) > longestWord || has(value, isDigit) && has(value, isLetter))
}
