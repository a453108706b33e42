package watch

import "strings"

const (
	// MaxBefore is the most lines that may go in front of a match.
	MaxBefore = 50
	// leadUpBytes bounds them too, so that an event always fits half a batch.
	leadUpBytes = 4 << 10
	leadUpMark  = "[before] "
)

// leadUp is the latest lines that did not match.
type leadUp struct {
	most  int
	lines []string
	bytes int
}

func (l *leadUp) add(line string) {
	l.lines = append(l.lines, line)
	l.bytes += len(leadUpMark) + len(line) + 1
	for len(l.lines) > l.most || l.bytes > leadUpBytes {
		l.bytes -= len(leadUpMark) + len(l.lines[0]) + 1
		l.lines = l.lines[1:]
	}
}

func (l *leadUp) clear() { l.lines, l.bytes = l.lines[:0], 0 }

func (l *leadUp) text() string {
	if len(l.lines) == 0 {
		return ""
	}
	return leadUpMark + strings.Join(l.lines, "\n"+leadUpMark) + "\n"
}
