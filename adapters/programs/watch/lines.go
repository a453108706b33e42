package watch

import (
	"bytes"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
)

const (
	// maxLineBytes is how much of a line is held. A longer one is searched in windows, each behind the line's start.
	maxLineBytes = 64 << 10
	// These are far more than is shown of a line, so that masking sees whole each secret that is near what is shown.
	lineStartBytes = 8 << 10
	overlapBytes   = 16 << 10
	contextBytes   = 4 << 10
	// gap stands for the rest of a line, so that ^ and $ match at its true ends alone.
	gap = "…"
)

// lineSplitter is a writer that hands on each line, cleaned and without its ending.
//
// A lone carriage return ends a line too, unless it only redraws one, as for a progress bar. That is assumed
// in a log that has line feeds, unless there is a pattern and the text matches it or is indented.
type lineSplitter struct {
	onLine  func(string)
	pattern pattern

	partial []byte
	// hasMatch means that partial is a window of a long line that has the match, so the rest is not needed.
	hasMatch     bool
	hasLineFeeds bool
	// drawn is the text before a carriage return, which stands if nothing is drawn over it.
	drawn string
}

func (l *lineSplitter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		if ended {
			piece = bytes.TrimRight(piece, "\r")
		}
		for at := bytes.IndexByte(piece, '\r'); at >= 0; at = bytes.IndexByte(piece, '\r') {
			l.gather(piece[:at])
			l.carriageReturn()
			piece = piece[at+1:]
		}
		l.gather(piece)
		if ended {
			l.flush()
			l.hasLineFeeds = true
		}
	}
	return len(data), nil
}

func (l *lineSplitter) gather(piece []byte) {
	for len(piece) > 0 && !l.hasMatch {
		if len(l.partial) == maxLineBytes {
			l.slide()
			continue
		}
		room := min(len(piece), maxLineBytes-len(l.partial))
		l.partial, piece = append(l.partial, piece[:room]...), piece[room:]
	}
}

// slide makes room in a long line, unless the part that is held has the match.
func (l *lineSplitter) slide() {
	if l.pattern.matches(output.Clean(string(l.partial[:maxLineBytes-contextBytes]) + gap)) {
		l.partial, l.hasMatch = append(l.partial, gap...), true
		return
	}
	l.partial = append(append(l.partial[:lineStartBytes], gap...), l.partial[maxLineBytes-overlapBytes:]...)
}

func (l *lineSplitter) carriageReturn() {
	line := l.take()
	switch {
	case line == "":
	case !l.hasLineFeeds || !l.pattern.isAll() && (skipSpace(line) != line || l.pattern.matches(line)):
		l.drawn = ""
		l.onLine(line)
	default:
		l.drawn = line
	}
}

// flush hands on the line so far, if one has begun.
func (l *lineSplitter) flush() {
	line := l.take()
	if line == "" {
		line = l.drawn
	}
	l.drawn = ""
	l.onLine(line)
}

func (l *lineSplitter) take() string {
	line := output.Clean(string(l.partial))
	l.partial, l.hasMatch = l.partial[:0], false
	return strings.TrimRight(line, " \t")
}
