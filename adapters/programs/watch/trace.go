package watch

import "strings"

// trace follows the lines under one first line, to tell where its stack trace ends. It gets them less their label.
type trace struct {
	innerLabel string // of the first line, where one runner runs another
	indent     int    // of the first line
	known      uint   // a bit for each of the shapes that it has shown
	// hasFault means that the fault is named, so another one begins a trace of its own.
	hasFault      bool
	awaitsMessage bool
}

func newTrace(first string) trace {
	t := trace{innerLabel: first[:labelLength(first)]}
	first = first[len(t.innerLabel):]
	t.indent = indentOf(first)
	t.noteFault(skipSpace(first))
	return t
}

// continuesWith reports whether a line belongs to the trace, and takes note of it.
func (t *trace) continuesWith(line string) bool {
	line = strings.TrimPrefix(line, t.innerLabel)
	text := skipSpace(line)
	switch {
	case text == "" || t.noteMark(text):
		return true
	case indentOf(line) > t.indent:
		// Once there are frames, a fault that follows is another one.
		t.hasFault = t.hasFault || strings.HasPrefix(text, "at ")
		return true
	case t.awaitsMessage && !opensTraceback(text):
		t.awaitsMessage = false
		return true
	case beginsWithAny(text, pythonChains):
		t.hasFault = false
		return true
	case t.isInner(text):
		return true
	case !t.hasFault && t.noteFault(text):
		return true
	}
	// Node closes an error's properties with a brace. Neither that nor a Go logger's frames need a fault above them.
	return text == "}" || namesGoFunction(text) && !namesException(text)
}

// noteFault reports whether text names a fault.
func (t *trace) noteFault(text string) bool {
	for i := range shapes {
		if s := &shapes[i]; s.begins != nil && s.begins(text) {
			t.known |= 1 << i
			t.hasFault = true
			t.awaitsMessage = s.awaitsMessage != nil && s.awaitsMessage(text)
			return true
		}
	}
	return false
}

// markedShapes lists the shapes that have a mark with each first byte, so that most lines are compared with none.
var markedShapes = func() (byFirstByte [256][]int) {
	for i, s := range shapes {
		for _, mark := range s.marks {
			byFirstByte[mark[0]] = append(byFirstByte[mark[0]], i)
		}
	}
	return byFirstByte
}()

// noteMark reports whether text, which is not empty, shows a shape.
func (t *trace) noteMark(text string) bool {
	for _, i := range markedShapes[text[0]] {
		if beginsWithAny(text, shapes[i].marks) {
			t.known |= 1 << i
			t.hasFault = true
			return true
		}
	}
	return false
}

func (t *trace) isInner(text string) bool {
	for i := range shapes {
		s := &shapes[i]
		if t.known&(1<<i) != 0 && (beginsWithAny(text, s.inner) || s.isInner != nil && s.isInner(text)) {
			return true
		}
	}
	return false
}

func indentOf(line string) int {
	const tabWidth = 8
	space := line[:len(line)-len(skipSpace(line))]
	return len(space) + strings.Count(space, "\t")*(tabWidth-1)
}
