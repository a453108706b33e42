package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxClockGap is how far a signed time may be from ours, so that a recorded delivery is soon of no use.
const maxClockGap = 5 * time.Minute

var (
	errNoProof   = errors.New("it needs the secret, as a bearer token or as a known service gives or signs with it")
	errSignature = errors.New("the signature is not that of this body with this secret")
	errStale     = errors.New("the signed time is missing, or more than five minutes from the receiver's clock")
)

// tokenHolder returns the service in whose way a message gives the secret itself. It needs no body.
func tokenHolder(m *message, secret string) (holder service, found bool) {
	// Digests have one length, so the time taken does not give away the secret's.
	wanted := sha256.Sum256([]byte(secret))
	for _, each := range services() {
		given := sha256.Sum256([]byte(each.token.of(m)))
		if each.token != nil && hmac.Equal(given[:], wanted[:]) {
			return each, true
		}
	}
	return service{}, false
}

// claimedSigners returns the services whose signature a message seems to have. It needs no body.
func claimedSigners(m *message) []service {
	return slices.DeleteFunc(services(), func(s service) bool { return s.signature == nil || len(s.signature(m).digests) == 0 })
}

// signerAmong returns the service that did sign a message, and lately.
func signerAmong(claimed []service, m *message, secret string, now time.Time) (service, error) {
	for _, each := range claimed {
		signed := each.signature(m)
		if !signed.covers(m.body, secret) {
			continue
		}
		if !signed.isFresh(m, now) {
			return service{}, errStale
		}
		return each, nil
	}
	return service{}, errSignature
}

func (s signature) covers(body []byte, secret string) bool {
	key := []byte(secret)
	if s.encodedKey {
		var err error
		key, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, "whsec_"), "="))
		if err != nil || len(key) == 0 {
			return false // anyone could sign with what is left of it
		}
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(s.prefix))
	mac.Write(body)
	wanted := mac.Sum(nil)
	return slices.ContainsFunc(s.digests, func(digest []byte) bool { return hmac.Equal(digest, wanted) })
}

func (s signature) isFresh(m *message, now time.Time) bool {
	signedAt := s.time.of(m)
	if s.time == nil {
		if signedAt = borrowedTime(m); signedAt == "" {
			return true
		}
	}
	seconds, err := strconv.ParseInt(signedAt, 10, 64)
	return err == nil && now.Sub(time.Unix(seconds, 0)).Abs() <= maxClockGap
}
