package terminal

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// Progress draws a transfer's progress on stderr, if that is a terminal and the transfer is large.
type Progress struct {
	// Total is the expected number of bytes, or negative if that is not known.
	Total int64
	// Verb leads the line, and is "uploading" by default.
	Verb string

	mu    sync.Mutex
	sent  int64
	drawn time.Time
	ended bool
}

// Add counts more bytes as sent.
func (p *Progress) Add(bytes int) {
	const large, width = 4 << 20, 30
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent += int64(bytes)
	if p.ended || max(p.sent, p.Total) < large || time.Since(p.drawn) < 100*time.Millisecond || !takesEscapes(os.Stderr) {
		return
	}
	p.drawn = time.Now()
	verb := cmp.Or(p.Verb, "uploading")
	if p.Total < p.sent {
		fmt.Fprintf(os.Stderr, "\r\x1b[K%s %.1f MB", verb, float64(p.sent)/1e6)
		return
	}
	filled := int(width * p.sent / p.Total)
	fmt.Fprintf(os.Stderr, "\r\x1b[K%s [%s%s] %3d%%  %.1f of %.1f MB", verb, strings.Repeat("#", filled), strings.Repeat("-", width-filled),
		100*p.sent/p.Total, float64(p.sent)/1e6, float64(p.Total)/1e6)
}

// End clears the bar.
func (p *Progress) End() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	if !p.drawn.IsZero() {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
