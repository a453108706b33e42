package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// A long trace keeps this much of its start, and of its end, where Python and Java put the cause.
const traceEndBytes = 4 << 10

// event is a line and the stack trace under it.
type event struct {
	source     string // the program that a runner's label names
	unlabelled bool   // it has a line with no label
	number     int64  // of its first line in the log
	trace      trace
	matched    bool
	partSent   bool

	before               string
	head, tail           []string
	headBytes, tailBytes int
	leftOut              int // lines between head and tail
}

func (e *event) add(line string) {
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

// take returns the lines so far, and leaves the event empty.
func (e *event) take() *entry {
	lines := e.head
	if e.partSent {
		lines = slices.Insert(lines, 0, "[… the rest of a trace from the previous prompt:]")
	}
	if e.leftOut > 0 {
		lines = append(lines, fmt.Sprintf("[… %s lines are left out …]", units.Count(int64(e.leftOut))))
	}
	text := strings.Join(append(lines, e.tail...), "\n")
	taken := &entry{folded: fold(text), before: e.before, text: text, number: e.number, count: 1}
	*e = event{head: e.head[:0], source: e.source, unlabelled: e.unlabelled, number: e.number, trace: e.trace, matched: true, partSent: true}
	return taken
}
