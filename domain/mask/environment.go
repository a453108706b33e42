package mask

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// shortestKnown is the least that is masked wherever it stands. A shorter value may well be an ordinary word.
const shortestKnown = 8

// secretsAmong returns the secrets in variables, as programs may print them, longest first.
func secretsAmong(variables []string) (secrets []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		for line := range strings.Lines(secretOf(name, value)) {
			secret := strings.TrimSpace(line)
			// POSTGRES_PASSWORD=postgres hides nothing, and masking it would. So would masking a private key's armour.
			if len(secret) < shortestKnown || strings.Contains(name, strings.ToUpper(secret)) || isArmour(secret) || rule("noSecret").matches(secret) {
				continue
			}
			quoted, inForm := strconv.Quote(secret), url.QueryEscape(secret)
			secrets = append(secrets, secret, quoted[1:len(quoted)-1], inForm, strings.ReplaceAll(inForm, "+", "%20"))
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(secrets)
}

// secretOf returns the part of a variable's value that is secret, if any is.
func secretOf(name, value string) string {
	if namesSecret(name) {
		return value
	}
	if address, err := url.Parse(strings.TrimSpace(value)); err == nil && address.User != nil {
		password, _ := address.User.Password()
		if password == address.User.Username() || password == "password" {
			return "" // a default, as in postgres://postgres:postgres@db
		}
		return password
	}
	if secrets := secretsIn(value); len(secrets) > 0 {
		return secrets[0].of(value)
	}
	return ""
}
