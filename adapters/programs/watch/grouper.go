package watch

import (
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

// maxOpenEvents is how many programs may be in the middle of a trace at once.
const maxOpenEvents = 32

// grouper gathers lines into events, and passes on those in which a line matches.
type grouper struct {
	pattern pattern
	masker  *mask.Masker
	onEvent func(*entry)

	earlier mask.Lines
	// hasMasked means that a secret was found since the latest batch was taken.
	hasMasked bool
	leadUp    leadUp
	lines     int64
	open      []*event // at most one for each source, oldest first
	previous  *event   // the one that the latest line joined, if any
	spare     *event   // a closed one, whose memory the next one uses
}

// add takes the next line, and reports whether it is one to send.
func (g *grouper) add(line string) bool {
	if line == "" {
		return false // many traces have blank lines within them
	}
	if g.masker != nil {
		given := line
		line = g.earlier.Mask(line)
		g.hasMasked = g.hasMasked || line != given
	}
	g.lines++
	source, text := splitLabel(line)
	e := g.lookalikeOf(source, line)
	if e == nil && text == "" && g.indexOf(source) >= 0 {
		return false // a blank line behind its label
	}
	if e == nil {
		e = g.continuedBy(source, text)
	}
	matches := e != nil && e.matched || g.pattern.matches(line)
	// Python and Rust give the message further down, so such a trace is held until it is known to match.
	if e == nil && (matches || opensTraceback(text) || opensPanic(text)) {
		e = g.begin(source, text)
	}
	g.previous = e
	g.record(e, line, matches)
	return matches
}

// lookalikeOf returns the latest line's event if this line goes on with it, and its label is
// then no label, as with PHP's "[stacktrace]". That is tried only where no runner is known to be.
func (g *grouper) lookalikeOf(source, line string) *event {
	e := g.previous
	if source == "" || e == nil || e.source == source || !e.unlabelled || !e.trace.continuesWith(line) {
		return nil
	}
	return e
}

// continuedBy returns the event that a line goes on with. If the line ends one instead, that is passed on.
func (g *grouper) continuedBy(source, text string) *event {
	// A line with no label can only go on from the one above, whose "[error]", say, may have been its own.
	if e := g.previous; source == "" && e != nil && e.trace.continuesWith(text) {
		e.unlabelled = true
		return e
	}
	at := g.indexOf(source)
	if at < 0 {
		return nil
	}
	if source != "" && g.open[at].trace.continuesWith(text) {
		return g.open[at]
	}
	g.close(at)
	return nil
}

// indexOf returns the place of a source's open event, or -1.
func (g *grouper) indexOf(source string) int {
	return slices.IndexFunc(g.open, func(e *event) bool { return e.source == source })
}

func (g *grouper) begin(source, text string) *event {
	if len(g.open) == maxOpenEvents {
		g.close(0)
	}
	e := g.spare
	g.spare = nil
	if e == nil {
		e = new(event)
	}
	*e = event{head: e.head[:0], source: source, unlabelled: source == "", trace: newTrace(text), number: g.lines, before: g.leadUp.text()}
	g.open = append(g.open, e)
	return e
}

// record adds a line to its event, if it has one, and else keeps it for a later match.
func (g *grouper) record(e *event, line string, matches bool) {
	if e == nil && g.leadUp.most == 0 {
		return
	}
	// Masking comes first, since it would not know half a secret.
	masked := g.masker.Line(line)
	g.hasMasked = g.hasMasked || masked != line
	line = g.pattern.shorten(masked)
	if e != nil {
		e.add(line)
	}
	switch {
	case !matches:
		g.leadUp.add(line)
	case !e.matched:
		e.matched = true
		g.leadUp.clear() // no line is sent twice
	}
}

func (g *grouper) close(at int) {
	g.pass(g.open[at])
	g.spare = g.open[at]
	g.open = slices.Delete(g.open, at, at+1)
}

// flush passes on the events so far. Their traces may still go on.
func (g *grouper) flush() {
	for _, e := range g.open {
		g.pass(e)
	}
}

func (g *grouper) pass(e *event) {
	if e.matched && e.headBytes > 0 {
		g.onEvent(e.take())
	}
}
