// Package bearer says how a key travels, and how a server proves that it holds one.
// The server, the Go client and the commands have it in common.
package bearer

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
)

// Subprotocol is what the server selects on a websocket. A page cannot set a header there,
// so it offers this and a second subprotocol that has its secret, which is thus never echoed.
const Subprotocol = "aiui"

const secretPrefix = Subprotocol + ".key."

// ShortestKey is the length that can hold 128 random bits.
const ShortestKey = 22

// IsKey reports whether text is long enough for a key, and can travel in a header and in a subprotocol.
func IsKey(text string) bool {
	return len(text) >= ShortestKey && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// Secret returns the key or token that a request carries, or "".
func Secret(header http.Header) string {
	scheme, secret, _ := strings.Cut(header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	for _, line := range header.Values("Sec-Websocket-Protocol") {
		for offer := range strings.SplitSeq(line, ",") {
			if secret, found := strings.CutPrefix(strings.TrimSpace(offer), secretPrefix); found {
				return secret
			}
		}
	}
	return ""
}

// Proof returns what only a holder of key can compute. It covers the port that the
// server listens on, so a program on another port cannot pass on a real server's proof.
func Proof(key, nonce string, port int) string {
	mac := hmac.New(sha256.New, []byte(key))
	fmt.Fprintf(mac, "aiui-claude-channel\n%d\n%s", port, nonce)
	return hex.EncodeToString(mac.Sum(nil))
}
