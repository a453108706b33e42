// Package budget bounds the memory that all senders together can make the server hold.
package budget

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const limit = 256 << 20

// Budget counts bytes against 256 MiB. It is safe for concurrent use.
type Budget struct {
	what string
	used atomic.Int64
}

// New returns an empty budget. what names its contents in a refusal.
func New(what string) *Budget { return &Budget{what: what} }

// Reserve takes bytes from the budget, or refuses them. A negative count gives them back.
func (b *Budget) Reserve(bytes int) error {
	if b.used.Add(int64(bytes)) > limit && bytes > 0 {
		b.Adjust(-bytes)
		return fmt.Errorf("%w: %s may be 256 MiB, on all connections together", domain.ErrLimit, b.what)
	}
	return nil
}

// Adjust counts bytes that are held, or freed, whatever the limit.
func (b *Budget) Adjust(bytes int) { b.used.Add(int64(bytes)) }

// unmetered is how much of a message is read without counting, so that small
// messages get through while others have used the budget up.
const unmetered = 64 << 10

// ReadAll appends r to buffer, which counts against the budget while it fills.
// It stops once it has more than most bytes.
func (b *Budget) ReadAll(buffer []byte, r io.Reader, most int) ([]byte, error) {
	reserved := 0
	defer func() { b.Adjust(-reserved) }()
	for len(buffer) <= most {
		if len(buffer) == cap(buffer) {
			buffer = append(make([]byte, 0, min(max(2*len(buffer), 512), most+1)), buffer...)
		}
		n, err := r.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		if err == io.EOF {
			break
		}
		if err == nil && len(buffer) > unmetered {
			if err = b.Reserve(n); err == nil {
				reserved += n
			}
		}
		if err != nil {
			return buffer, err
		}
	}
	return buffer, nil
}
