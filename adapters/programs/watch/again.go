package watch

import (
	"crypto/sha256"
	"time"
)

// maxRemembered bounds the events that --again knows. Past it, the oldest may be sent once more.
const maxRemembered = 10000

// sentEvents remembers what was sent lately, so as to hold back its repeats.
type sentEvents struct {
	period time.Duration
	known  map[[sha256.Size]byte]bool
	order  []sentEvent // oldest first
	// held counts the events that were held back since the latest prompt.
	held int64
}

type sentEvent struct {
	key [sha256.Size]byte
	at  time.Time
}

// holdBack takes out of a batch what was sent within the period before now.
func (s *sentEvents) holdBack(lines *batch, now time.Time) {
	for len(s.order) > maxRemembered || len(s.order) > 0 && now.Sub(s.order[0].at) >= s.period {
		delete(s.known, s.order[0].key)
		s.order = s.order[1:]
	}
	s.held += lines.remove(func(e *entry) bool { return s.known[sha256.Sum256([]byte(e.key))] })
}

// remember takes note of a batch that went out, together with the count of those held back.
func (s *sentEvents) remember(lines *batch, now time.Time) {
	s.held = 0
	if s.known == nil {
		s.known = map[[sha256.Size]byte]bool{}
	}
	for key := range lines.byKey {
		sum := sha256.Sum256([]byte(key))
		s.known[sum] = true
		s.order = append(s.order, sentEvent{sum, now})
	}
}
