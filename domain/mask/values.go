package mask

import "strings"

const (
	// shortestValue is the least that is masked after a secret's name.
	shortestValue = 6
	// shortestGuess is the least that is masked where only its look shows a value to be a secret.
	shortestGuess = 8
	// shortestWord is the least that is masked of a plain word that might also be code.
	shortestWord = 12
	// shortestKey is the least that is masked after a name such as "key", which often holds no secret.
	shortestKey = 16
	// window is how much of the line after a name decides about its value. It keeps the time linear.
	window = 256
)

// How firmly a value is joined to its name. These are the groups of the rule "joiner".
const (
	assigned = iota + 1
	spaced
	beside
)

// pair is a name and what follows it, as in NAME=value or "name": "value".
type pair struct {
	before, name string
	kind         nameKind
	firmness     int
	sign         string // the joiner, less its spaces and quotes
	quote        string // around the value
	rest         string // from the value's start to the end of the line
}

// valueOf returns the secret that a name announces, or an empty span.
func valueOf(line string, name span) span {
	rest := line[name.end:]
	if isProse(name.of(line), rest) {
		return span{}
	}
	p := pair{before: line[:name.start], name: name.of(line), kind: kindOf(name.of(line))}
	if p.kind != noSecretName && strings.HasPrefix(rest, "=") && (endsWithAny(p.before, "?&#") || strings.HasSuffix(p.before, "&amp;")) {
		return p.parameter(rest[1:]).after(name.end + 1)
	}
	if p.kind <= parameterName || p.kind == maybeSecretName && !mayHaveKey(rest) {
		return span{}
	}
	joiner := rule("joiner")().FindStringSubmatchIndex(head(rest))
	if joiner == nil {
		return span{}
	}
	firmness, joined := firstGroup(joiner)
	p.firmness, p.sign = firmness, strings.Trim(joined.of(rest), " \t\"'\\]")
	start := joined.end
	if p.sign == "=" && strings.HasPrefix(rest[start:], ">") {
		p.firmness, p.sign, start = spaced, "=>", start+1+spanOf(rest[start+1:], isSpace)
	}
	if opening := rule("opening")().FindStringSubmatchIndex(head(rest[start:])); opening != nil {
		p.quote = rest[start+opening[2] : start+opening[3]]
		start += opening[1]
	} else if strings.HasPrefix(rest, ":[") {
		start++ // Go prints a header's values as a list
	}
	p.rest = rest[start:]
	secret := p.secret()
	if secret == (span{}) || rule("noJoiner").matches(head(rest)) {
		return span{}
	}
	return secret.after(name.end + start)
}

// isProse reports, with no pattern, that a keyword is a plain word with nothing like a secret after it. In a log, most are.
func isProse(name, rest string) bool {
	if rest == "" || rest[0] == '/' {
		return true
	}
	if rest[0] != ' ' || spanOf(name[1:], isLower) != len(name)-1 || !isLetter(name[0]) {
		return false
	}
	next := rest[1:][:spanOf(rest[1:], isLower)]
	after := rest[1+len(next):]
	return next != "" && next != "is" && next != "was" && (after == "" || after[0] == ' ' && !strings.HasPrefix(after, " =") || after[0] == ':')
}

// mayHaveKey reports, with no pattern, whether anything as long as a key follows a name closely.
func mayHaveKey(rest string) bool {
	const longestJoiner = 24
	for at := 0; at < min(len(rest), longestJoiner); at++ {
		length := spanOf(head(rest[at:]), func(c byte) bool { return isWordByte(c) || c == '+' || c == '/' || c == '%' })
		if word := rest[at : at+length]; length >= shortestKey && has(word, isDigit) && (has(word, isUpper) || !strings.ContainsAny(word, "-_")) {
			return true
		}
		at += length
	}
	return false
}

// secret returns the part of the pair's rest that is a secret, if any is.
func (p pair) secret() span {
	switch p.kind {
	case authorizationName:
		return p.credentials()
	case cookieName:
		return p.cookies()
	case maybeSecretName:
		return p.valueIf(func(value string) bool { return isKey(value) && (p.firmness != beside || p.sign == ",") })
	}
	return p.valueIf(p.isSecret)
}

// valueIf returns the pair's whole value, if its start passes a test.
func (p pair) valueIf(isSecret func(value string) bool) span {
	text := head(p.rest)
	// A call's argument, the next in a list and a fallback are values only in quotes.
	if p.quote == "" && (startsWithAny(p.sign, "(,") || p.sign == "||" || p.sign == "??" ||
		rule("call").matches(text) || p.firmness == spaced && rule("spacedCall").matches(text)) {
		return span{}
	}
	value := p.valueIn(text)
	if len(value) < shortestValue || rule("noSecret").matches(value) || !isSecret(value) {
		return span{}
	}
	return span{0, len(p.valueIn(p.rest))}
}

func (p pair) valueIn(text string) string {
	if p.quote == "" {
		return firstWord(text)
	}
	for at := 0; at < len(text); at++ {
		if strings.HasPrefix(text[at:], p.quote) {
			return text[:at]
		}
		if text[at] == '\\' {
			at++
		}
	}
	return text
}

// isSecret decides about the value of a name that is certainly a secret's.
func (p pair) isSecret(value string) bool {
	switch {
	case wordsOf(value) == wordsOf(p.name):
		return false
	case p.kind == keyVariableName && !isGuess(value) && (p.firmness != assigned || p.quote != ""):
		return false
	case p.firmness == beside:
		return p.isSecretBeside(value)
	case p.quote != "":
		return looksRandom(value) || !p.inSentence() && (!strings.Contains(value, " ") || !rule("message").matches(value))
	case p.isCode(value):
		return false
	case p.firmness == assigned || looksRandom(value) || !has(value, isLetter) && has(value, isDigit):
		return true
	case rule("plainWord").matches(value) || p.inSentence() && len(value) < shortestWord:
		return false
	}
	// A plain word is a setting if it ends its line, or its record.
	after := strings.TrimSpace(head(p.rest)[len(value):])
	isLast := after == "" || strings.IndexByte("#,}", after[0]) >= 0
	return isVariable(p.name) || isLast && (len(value) >= shortestWord || rule("passwordName").matches(wordsOf(p.name)))
}

// isSecretBeside decides about a value that no sign joins to its name: it follows a flag, or is the next in a list or a sentence.
func (p pair) isSecretBeside(value string) bool {
	isFlag := strings.HasPrefix(p.name, "-")
	switch {
	case isLowerName(value):
		return false
	case isGuess(value):
		isAnnounced := p.quote != "" || isFlag || isVariable(p.name) || p.sign == "is"
		return !p.isCode(value) && (isAnnounced || rule("keyShape").matches(value))
	case p.quote == "":
		return isFlag && len(value) >= shortestWord || strings.HasSuffix(p.before, "ENV ")
	}
	isSetter := p.sign == "(" && rule("setterName").matches(wordsOf(p.name))
	return !namesSecret(value) && !strings.Contains(value, " ") && (isFlag || isSetter || isVariable(p.name) && has(value, isLower))
}

// isCode reports whether a value with no quotes is a variable or a field, as in the source lines of a trace.
func (p pair) isCode(value string) bool {
	if p.quote != "" {
		return false
	}
	after := strings.TrimLeft(head(p.rest)[len(value):], " ")
	before := p.before[max(0, len(p.before)-window):]
	inCall := strings.Count(before, "(") > strings.Count(before, ")") || startsWithAny(after, ")")
	endsStatement := after == "," || after == ";" || strings.HasPrefix(after, "}") && p.firmness == spaced
	isName := namesSecret(value)
	if rule("path").matches(value) {
		return isName || inCall || endsStatement || p.sign == "=" && p.firmness == spaced || !looksRandom(value) && p.firmness == spaced && !isVariable(p.name)
	}
	if !rule("word").matches(value) {
		return (inCall || endsStatement) && isLowerName(value)
	}
	isCompound := strings.Count(wordsOf(value), "_") > 2 && strings.Count(wordsOf(value), "_") < 2+len(value)/3
	isAssignment := p.firmness == spaced && p.sign == "=" && (endsWithAny(p.before, " \t") || strings.HasPrefix(p.name, "self.") || isName)
	if inCall || endsStatement || isAssignment {
		return isCompound || isName || len(value) < shortestWord
	}
	isSetting := p.sign == ":" && !has(value, isUpper) || p.firmness == assigned && isVariable(p.name)
	return isCompound && isName && !isSetting
}

// isLowerName reports whether a value is a secret's name with a number, as password2 is.
func isLowerName(value string) bool {
	name := strings.TrimRight(value, "12")
	return len(value)-len(name) == 1 && !has(name, isUpper) && !has(name, isDigit) && namesSecret(name)
}

// inSentence reports whether the name is an ordinary word, as in "Unexpected token: 'function'".
func (p pair) inSentence() bool {
	before, isSpaced := strings.CutSuffix(p.before, " ")
	return isSpaced && before != "" && isLetter(before[len(before)-1]) && p.sign == ":" && spanOf(p.name[1:], isLower) == len(p.name)-1
}

// parameter finds the secret of a URL's parameter. There a secret's name is enough, however short its value is.
func (p pair) parameter(rest string) span {
	value := func(text string) string { return firstWord(text[:lengthUntil(text, "&# ")]) }
	start := value(head(rest))
	if start == "" || p.kind < keyVariableName && !isGuess(start) || rule("noSecret").matches(start) {
		return span{}
	}
	return span{0, len(value(rest))}
}

// credentials finds those of an Authorization header, and leaves their scheme.
func (p pair) credentials() span {
	text := head(p.rest)
	scheme := firstWord(text)
	start := len(scheme) + spanOf(text[len(scheme):], isSpace)
	word := firstWord(text[start:])
	switch {
	case rule("listScheme").matches(scheme), strings.HasPrefix(text[start:], `token="`):
		if p.quote == "" {
			return span{start, len(p.rest)}
		}
		return span{start, max(start, len(p.valueIn(p.rest)))}.after(0)
	case rule("noSecret").matches(word) && word != "":
		return span{}
	case rule("wordScheme").matches(scheme), !looksRandom(scheme) && isGuess(word) && p.firmness != beside:
		return span{start, start + len(firstWord(p.rest[start:]))}.after(0)
	}
	return p.valueIf(p.isSecret)
}

// cookies finds all of a Cookie header, since any of them may be the session's.
func (p pair) cookies() span {
	switch {
	case !strings.Contains(firstWord(head(p.rest)), "=") || p.firmness == beside && p.quote == "":
		return p.valueIf(isGuess)
	case p.quote != "":
		return span{0, len(p.valueIn(p.rest))}
	}
	return span{0, lengthUntil(p.rest, `"'`)}
}

// firstWord returns the value that begins text, less the brackets and escapes that close around it.
func firstWord(text string) string {
	end := 0
	for end < len(text) && !endsValue(text[end:]) {
		end++
	}
	return strings.TrimRight(text[:end], `)]}:\`)
}

// endsValue reports whether a value with no quotes ends before rest.
func endsValue(rest string) bool {
	const always = " \t\"'`"
	switch rest[0] {
	case ',', ';', '&': // it is part of a password, unless the value ends there anyway or a field follows
		mayHaveSpaces := len(rest) > 1 && isUpper(rest[1]) // as Initial Catalog has
		name := spanOf(head(rest[1:]), func(c byte) bool { return isWordByte(c) || c == ' ' && mayHaveSpaces })
		return len(rest) == 1 || startsWithAny(rest[1:], always) || name > 0 && startsWithAny(rest[1+name:], "=:")
	case '\\':
		return startsWithAny(rest[1:], "nr")
	}
	return startsWithAny(rest, always) || strings.HasPrefix(rest, "</") || strings.HasPrefix(rest, "]]>")
}

func head(text string) string { return text[:min(len(text), window)] }

func looksRandom(value string) bool {
	return !strings.Contains(value, " ") && has(value, isDigit) && has(value, isLetter)
}

func isGuess(value string) bool { return len(value) >= shortestGuess && looksRandom(value) }

// isKey tells a long random value from an id such as order-20260304, a path or a UUID.
func isKey(value string) bool {
	return len(value) >= shortestKey && looksRandom(value) && rule("keyShape").matches(value) && rule("randomBody").matches(value)
}
