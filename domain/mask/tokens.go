package mask

import (
	"slices"
	"strings"
)

// shortestTokenBody is the least that follows a well-known prefix in a token.
const shortestTokenBody = 16

var tokenPrefixes = []string{
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", // GitHub
	"glpat-", "glrt-", "gldt-", // GitLab
	"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-", // Slack
	"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", // Stripe, and Standard Webhooks
	"sk-",          // Anthropic and OpenAI
	"AKIA", "ASIA", // AWS
	"AIza", "GOCSPX-", // Google
	"npm_", "pypi-", "hf_", "dckr_pat_", // registries
	"sntrys_", "sntryu_", "lin_api_", "shpat_", "dop_v1_", // Sentry, Linear, Shopify and DigitalOcean
}

// tokenLength returns the length of the well-known token that begins with word and may go on in rest, or 0.
func tokenLength(word, rest string) int {
	if len(word) < shortestTokenBody {
		return 0
	}
	if strings.HasPrefix(word, "eyJ") { // a JSON Web Token's header, if its claims and signature follow
		claims := dottedLength(rest)
		if claims == 0 {
			return 0
		}
		return len(word) + claims + dottedLength(rest[claims:])
	}
	isToken := slices.ContainsFunc(tokenPrefixes, func(prefix string) bool {
		body, found := strings.CutPrefix(word, prefix)
		return found && isTokenBody(body)
	})
	if !isToken {
		return 0
	}
	if strings.HasPrefix(word, "whsec_") { // the only one in plain base64
		return len(word) + spanOf(rest, isBase64)
	}
	return len(word)
}

// dottedLength returns the length of the dot and the word that begin text, or 0.
func dottedLength(text string) int {
	word, dotted := strings.CutPrefix(text, ".")
	if length := spanOf(word, isWordByte); dotted && length > 0 {
		return 1 + length
	}
	return 0
}

// isTokenBody tells random text from words, such as those of npm_config_user_agent.
func isTokenBody(body string) bool {
	for part := range strings.FieldsFuncSeq(body, func(c rune) bool { return c == '-' || c == '_' }) {
		if len(part) >= shortestTokenBody {
			return true
		}
	}
	return len(body) >= shortestTokenBody && has(body, isDigit) && has(body, isUpper) && has(body, isLower)
}
