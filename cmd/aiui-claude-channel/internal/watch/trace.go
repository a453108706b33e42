package watch

import (
	"slices"
	"strings"
)

const pythonTraceback = "Traceback (most recent call last):"

// traceOpenings begin lines that are part of a stack trace though they are not indented.
var traceOpenings = []string{
	"Caused by",                                                               // Java
	"goroutine ", "created by ", "[signal ", "panic(", "...additional frames", // Go
	"stack backtrace:", // Rust
}

// pythonChains begin the lines that announce a further traceback.
var pythonChains = []string{"During handling of the above exception", "The above exception was the direct cause"}

// trace follows the lines under one first line, to tell where its stack trace ends.
type trace struct {
	label  string // in front of the first line
	indent int    // of the first line, after its label
	// inPython means that a traceback has begun, and its last line, the exception, is still to come.
	inPython bool
	// inGo means that a goroutine's frames have begun.
	inGo bool
	// hasException means that the exception is named, so another one begins a trace of its own.
	hasException bool
}

func newTrace(first string) trace {
	label := labelOf(first)
	first = first[len(label):]
	return trace{
		label:        label,
		indent:       indentOf(first),
		inPython:     opensTraceback(first),
		hasException: namesException(strings.TrimLeft(first, " \t")),
	}
}

// continuesWith reports whether a line belongs to the trace, and takes note of it.
func (t *trace) continuesWith(line string) bool {
	line = strings.TrimPrefix(line, t.label)
	text := strings.TrimLeft(line, " \t")
	switch {
	case text == "":
		return true
	case indentOf(line) > t.indent:
		// A frame. Once there are frames, an exception that follows is another one.
		t.hasException = t.hasException || strings.HasPrefix(text, "at ")
		return true
	case opensTraceback(line):
		t.inPython = !t.hasException
		return t.inPython
	case t.inPython:
		t.inPython = false
		t.hasException = true
		return true
	case beginsWithAny(text, pythonChains):
		t.hasException = false
		return true
	case beginsWithAny(text, traceOpenings):
		t.inGo = t.inGo || strings.HasPrefix(text, "goroutine ")
		t.hasException = true
		return true
	case namesException(text):
		first := !t.hasException
		t.hasException = true
		return first
	}
	// Node closes an error's properties with a brace.
	return text == "}" || namesGoFunction(text, t.inGo)
}

// labelOf returns what a runner of several programs puts before each line of
// one: "web-1  |" from Docker Compose, "[web]" from concurrently. It is "" if there is none.
func labelOf(line string) string {
	name, rest, _ := strings.Cut(line, " ")
	if strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") {
		return name
	}
	rest = strings.TrimLeft(rest, " ")
	if name != "" && strings.HasPrefix(rest, "| ") {
		return line[:len(line)-len(rest)+1]
	}
	return ""
}

func beginsWithAny(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func opensTraceback(line string) bool { return strings.HasSuffix(line, pythonTraceback) }

func indentOf(line string) int {
	const tabWidth = 8
	space := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(space) + strings.Count(space, "\t")*(tabWidth-1)
}

// namesException reports whether text begins as "TypeError: …", "java.io.IOException" or "Error [CODE]: …" do.
func namesException(text string) bool {
	name := text
	end := strings.IndexAny(text, ": ")
	if end >= 0 {
		name = text[:end]
	}
	if end >= 0 && text[end] == ' ' && !strings.HasPrefix(text[end:], " [") {
		return false
	}
	return strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")
}

// namesGoFunction reports whether text is a Go frame's first line. The runtime prints
// "main.(*Cart).Total(0x0, 0x1)" under a goroutine, and loggers print the name alone.
func namesGoFunction(text string, inGoroutine bool) bool {
	if inGoroutine && strings.HasSuffix(text, ")") {
		text = text[:max(0, strings.LastIndexByte(text, '('))]
	}
	return strings.Contains(strings.Trim(text, "."), ".") && !strings.ContainsAny(text, " \t:=\",{")
}
