// Package ids names prompts, connections and calls.
package ids

import (
	cryptorand "crypto/rand"
	"encoding/base32"
	"math/rand/v2"
	"sync"
)

var (
	alphabet = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

	mu sync.Mutex
	// source is cryptographically strong, and asks the system only for its seed.
	source = sync.OnceValue(func() *rand.ChaCha8 {
		var seed [32]byte
		_, _ = cryptorand.Read(seed[:]) // it never fails
		return rand.NewChaCha8(seed)
	})
)

// New returns 16 letters and digits that hold 80 random bits.
func New() string {
	var bits [10]byte
	var id [16]byte
	mu.Lock()
	_, _ = source().Read(bits[:]) // it never fails
	mu.Unlock()
	alphabet.Encode(id[:], bits[:])
	return string(id[:])
}
