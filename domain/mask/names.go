package mask

import (
	"slices"
	"strings"
)

var (
	// secretEndings end a secret's name, in any case and with any separators.
	secretEndings = []string{
		"password", "passwd", "passphrase", "passwordconfirmation", "secret", "token", "credential", "credentials",
		"apikey", "accesskey", "accountkey", "secretkey", "secretkeybase", "privatekey", "signingkey", "encryptionkey", "masterkey",
	}
	// secretWords make a variable's name a secret's wherever they stand in it, as in DB_PASSWORD_PROD.
	secretWords = []string{"PASSWORD", "PASSWD", "PASS", "PWD", "SECRET", "TOKEN", "KEY", "APIKEY"}
	// factWords show that such a variable is public, or only tells of a secret, as TOKEN_URL does.
	factWords = []string{
		"PUBLIC", "PUBLISHABLE", "CACHE", "IDEMPOTENCY", "PRIMARY", "FOREIGN", "SORT", "PARTITION",
		"FILE", "PATH", "DIR", "URL", "URI", "ENDPOINT", "HOST", "NAME", "ID", "TYPE", "HEADER", "PREFIX", "ALGORITHM",
		"TTL", "TIMEOUT", "EXPIRY", "EXPIRES", "EXPIRATION", "LENGTH", "LIMIT", "ENABLED", "REQUIRED",
		"ERROR", "INVALID", "EXPIRED", "MISSING", "CONFIG",
	}
	// maybeSecretParameters hold secrets in some URLs, and an error's code or a column's name in others.
	maybeSecretParameters = []string{"key", "code", "sig", "auth", "jwt", "pass", "pwd", "session"}
)

// namesSecret reports whether a variable, field or parameter is named like a secret.
func namesSecret(name string) bool {
	if endsIn(name, secretEndings...) {
		return true
	}
	// Alone, PWD is a folder and PASS a test's result.
	if !strings.Contains(name, "_") || !isCapitals(name) {
		return false
	}
	secret := false
	for word := range strings.SplitSeq(name, "_") {
		if slices.Contains(factWords, word) {
			return false
		}
		secret = secret || slices.Contains(secretWords, word)
	}
	return secret
}

func maybeNamesSecret(parameter string) bool {
	return slices.Contains(maybeSecretParameters, parameter) || endsIn(parameter, "signature")
}

// endsIn reports whether the letters of a name end in one of the endings, which are in lower case.
func endsIn(name string, endings ...string) bool {
	var buffer [len("passwordconfirmation")]byte
	start := len(buffer)
	for at := len(name) - 1; at >= 0 && start > 0; at-- {
		if isLetter(name[at]) {
			start--
			buffer[start] = name[at] | ('a' - 'A')
		}
	}
	last := buffer[len(buffer)-1]
	for _, ending := range endings {
		if ending[len(ending)-1] == last && strings.HasSuffix(string(buffer[start:]), ending) {
			return true
		}
	}
	return false
}

func isCapitals(name string) bool { return !has(name, isLower) }
