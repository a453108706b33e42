// Package ids names prompts, connections and calls.
package ids

import (
	"crypto/rand"
	"strings"
)

// New returns 16 letters and digits that hold 80 random bits.
func New() string { return strings.ToLower(rand.Text()[:16]) }
