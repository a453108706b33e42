// Package budget bounds the memory that all senders together can make the server hold.
package budget

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const limit = 256 << 20

// Budget counts bytes against a fixed limit. It is safe for concurrent use.
type Budget struct {
	what string
	used atomic.Int64
}

// New returns an empty budget. what names its contents in a refusal.
func New(what string) *Budget { return &Budget{what: what} }

// Reserve takes bytes from the budget, or refuses them. A negative count gives them back.
func (b *Budget) Reserve(bytes int) error {
	used := b.used.Add(int64(bytes))
	if used > limit && bytes > 0 {
		b.Adjust(-bytes)
		return fmt.Errorf("%w: %s may be %s, on all connections together", domain.ErrLimit, b.what, units.Bytes(limit))
	}
	return nil
}

// Adjust is Reserve for bytes that cannot be refused: it counts them even past the limit.
func (b *Budget) Adjust(bytes int) { b.used.Add(int64(bytes)) }

// unmetered is how much of a message is read without counting, so that small
// messages get through while others have used the budget up.
const unmetered = 64 << 10

// ReadAll appends r to buffer, which counts against the budget only until ReadAll returns. It
// stops, with no error, once it has more than maxBytes, so the caller must check the length to
// learn that r was too long.
func (b *Budget) ReadAll(buffer []byte, r io.Reader, maxBytes int) ([]byte, error) {
	reserved := 0
	defer func() { b.Adjust(-reserved) }()
	for len(buffer) <= maxBytes {
		if len(buffer) == cap(buffer) {
			buffer = append(make([]byte, 0, min(max(2*len(buffer), 512), maxBytes+1)), buffer...)
		}
		n, err := r.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		if err == io.EOF {
			break
		}
		if err == nil && len(buffer) > unmetered {
			err = b.Reserve(n)
			if err == nil {
				reserved += n
			}
		}
		if err != nil {
			return buffer, err
		}
	}
	return buffer, nil
}
