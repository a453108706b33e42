package mask

import (
	"strings"
	"sync"
)

// longestName bounds the search around a keyword.
const longestName = 80

// nameAround returns the name that a keyword is part of, such as spring.datasource.password, or API key.
func nameAround(line string, at int) span {
	name := span{at, at + spanOf(line[at:], isNameByte)}
	for name.start > max(0, at-longestName) && isNameByte(line[name.start-1]) {
		name.start--
	}
	if name.start > 0 && name.start < at && line[name.start-1] == '\\' {
		name.start++ // the n of \n
	}
	if strings.EqualFold(name.of(line), "key") && name.start > 0 && line[name.start-1] == ' ' {
		for _, first := range []string{"api ", "secret ", "access ", "private ", "license "} {
			if start := name.start - len(first); start >= 0 && strings.EqualFold(line[start:name.start], first) {
				return span{start, name.end}
			}
		}
	}
	return name
}

// wordsOf writes a name as the rules read it: dbPass and DB-PASS are both _db_pass_.
func wordsOf(name string) string {
	name = name[max(0, len(name)-longestName):]
	words := append(make([]byte, 0, len(name)+8), '_')
	for at := range len(name) {
		c := name[at]
		begins := !isAlphanumeric(c) || isUpper(c) && at > 0 && isLower(name[at-1])
		if begins && words[len(words)-1] != '_' {
			words = append(words, '_')
		}
		if isAlphanumeric(c) {
			words = append(words, c|('a'-'A'))
		}
	}
	return strings.TrimSuffix(string(words), "_") + "_"
}

// nameKind is how sure a name makes it that its value is a secret.
type nameKind int

const (
	noSecretName nameKind = iota
	// parameterName holds a secret only in a URL, as "code" does.
	parameterName
	// maybeSecretName holds a secret in some programs and not in others, as "key" does.
	maybeSecretName
	// keyVariableName is STRIPE_KEY, but STORAGE_KEY too.
	keyVariableName
	secretName
	authorizationName
	cookieName
)

// kinds remembers the latest names' kinds, since a log has the same few names in every line.
var kinds = struct {
	sync.Mutex
	of map[string]nameKind
}{of: map[string]nameKind{}}

const mostKinds = 1000

func kindOf(name string) nameKind {
	name = name[max(0, len(name)-longestName):]
	kinds.Lock()
	defer kinds.Unlock()
	kind, known := kinds.of[name]
	if !known {
		if len(kinds.of) == mostKinds {
			clear(kinds.of)
		}
		kind = kindByRules(name)
		kinds.of[strings.Clone(name)] = kind
	}
	return kind
}

func kindByRules(name string) nameKind {
	words := wordsOf(name)
	switch {
	case name == "PASS" || name == "PWD" || rule("notSecretName").matches(words):
		return noSecretName // a test's result, and the working folder
	case strings.HasSuffix(words, "_authorization_"):
		return authorizationName
	case strings.HasSuffix(words, "_cookie_") || strings.HasSuffix(words, "_cookies_"):
		return cookieName
	case rule("secretName").matches(words):
		return secretName
	case rule("factWord").matches(words):
		return noSecretName
	case isVariable(name) && rule("secretWord").matches(words):
		return secretName
	case isVariable(name) && strings.Contains(words, "_key_"):
		return keyVariableName
	case rule("maybeSecretName").matches(words):
		return maybeSecretName
	case rule("parameterName").matches(words):
		return parameterName
	}
	return noSecretName
}

// namesSecret reports whether a variable, field or parameter is named like a secret.
func namesSecret(name string) bool {
	kind := kindOf(name)
	return kind == secretName || kind == keyVariableName
}

// isVariable reports whether a name is written like an environment variable's.
func isVariable(name string) bool { return !has(name, isLower) && strings.Contains(name, "_") }

func isNameByte(c byte) bool { return isWordByte(c) || c == '.' }
