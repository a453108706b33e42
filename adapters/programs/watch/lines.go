package watch

import (
	"bytes"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
)

// maxLineBytes is how much of a line is read. The rest is neither matched nor sent.
const maxLineBytes = 64 << 10

// lineSplitter is a writer that hands on each line, cleaned and without its ending.
type lineSplitter struct {
	onLine  func(string)
	partial []byte
}

func (l *lineSplitter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		l.gather(piece)
		if piece[len(piece)-1] == '\n' {
			l.flush()
		}
	}
	return len(data), nil
}

func (l *lineSplitter) gather(piece []byte) {
	l.partial = append(l.partial, piece...)
	if len(l.partial) <= maxLineBytes {
		return
	}
	// A progress bar is one endless line, of which only the last drawing counts.
	// Searching backwards is slow, so it is done only where there is something to find.
	if drawn := bytes.TrimRight(l.partial, "\r\n"); bytes.IndexByte(drawn, '\r') >= 0 {
		l.partial = append(l.partial[:0], l.partial[bytes.LastIndexByte(drawn, '\r'):]...)
	}
	l.partial = l.partial[:min(len(l.partial), maxLineBytes)]
}

// flush hands on the line so far, if one has begun.
func (l *lineSplitter) flush() {
	if len(l.partial) == 0 {
		return
	}
	line := output.Clean(string(bytes.TrimRight(l.partial, "\r\n")))
	l.partial = l.partial[:0]
	l.onLine(strings.TrimRight(line, " \t"))
}
