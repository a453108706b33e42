package watch

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

const (
	// shownLineBytes is how much of one line is sent.
	shownLineBytes = 2 << 10
	// A long trace keeps this much of its start, and of its end, where Python and Java put the cause.
	traceEndBytes = 4 << 10
)

// event is a line and the stack trace under it.
type event struct {
	head, tail           []string
	headBytes, tailBytes int
	leftOut              int // lines between head and tail
}

func (e *event) add(line string) {
	if len(line) > shownLineBytes {
		line = units.Head(line, shownLineBytes) + " [… cut]"
	}
	if e.headBytes < traceEndBytes {
		e.head = append(e.head, line)
		e.headBytes += len(line) + 1
		return
	}
	e.tail = append(e.tail, line)
	e.tailBytes += len(line) + 1
	for e.tailBytes > traceEndBytes {
		e.tailBytes -= len(e.tail[0]) + 1
		e.tail = e.tail[1:]
		e.leftOut++
	}
}

func (e *event) text() string {
	lines := e.head
	if e.leftOut > 0 {
		lines = append(lines, fmt.Sprintf("[… %s lines are left out …]", units.Count(int64(e.leftOut))))
	}
	return strings.Join(append(lines, e.tail...), "\n")
}

// grouper gathers lines into events, and passes on those in which a line matches.
type grouper struct {
	match   *regexp.Regexp // nil matches every line
	onEvent func(text string)

	open    bool // lines may still join the event
	matched bool
	trace   trace
	event   event
}

// add takes the next line, and reports whether it is one to send.
func (g *grouper) add(line string) bool {
	if line == "" {
		return false // Go and Python have blank lines within a trace
	}
	if g.open && g.trace.continuesWith(line) {
		if g.event.headBytes == 0 {
			g.event.add("[… the rest of a trace from the previous prompt:]")
		}
		g.event.add(line)
		g.matched = g.matched || g.matches(line)
		return g.matched
	}
	g.flush()
	g.event = event{head: g.event.head[:0]}
	g.matched = g.matches(line)
	// Python names the error under its trace, so a traceback is held until it is known to match.
	g.open = g.matched || opensTraceback(line)
	if g.open {
		g.trace = newTrace(line)
		g.event.add(line)
	}
	return g.matched
}

func (g *grouper) matches(line string) bool { return g.match == nil || g.match.MatchString(line) }

// flush passes on the event so far, if it matches. Its trace may still go on.
func (g *grouper) flush() {
	if g.matched && g.event.headBytes > 0 {
		g.onEvent(g.event.text())
		g.event = event{head: g.event.head[:0]}
	}
}
