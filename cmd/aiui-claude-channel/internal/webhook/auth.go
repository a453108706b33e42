package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
)

// hasToken reports whether a request has the secret as its bearer token.
func hasToken(header http.Header, secret string) bool {
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	// Digests have one length, so the time taken does not give away the secret's.
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	wanted := sha256.Sum256([]byte(secret))
	return strings.EqualFold(scheme, "Bearer") && hmac.Equal(given[:], wanted[:])
}

// signatureOf returns a request's GitHub signature, or nil if it has none of the right form.
func signatureOf(header http.Header) []byte {
	digits, found := strings.CutPrefix(header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digits)
	if !found || err != nil || len(signature) != sha256.Size {
		return nil
	}
	return signature
}

func signs(signature, body []byte, secret string) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return hmac.Equal(signature, mac.Sum(nil))
}
