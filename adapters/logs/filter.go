package logs

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Line is the fields of a log line that commands look at.
type Line struct {
	Time    string `json:"time"`
	Level   string `json:"level"`
	Message string `json:"msg"`
	Conn    string `json:"conn"`
	Thread  string `json:"thread"`
	Prompt  string `json:"prompt"`
	Key     string `json:"key"`
}

// parseLine returns what it can read of a line.
func parseLine(data []byte) (line Line) {
	_ = domain.DecodeJSON(data, &line) // a damaged line matches no filter
	return line
}

// Subject says whose lines are wanted. Each name that is set must fit, and the zero value wants all.
type Subject struct {
	Prompt, Thread string
	// Key is an idempotency key, as its sender gave it.
	Key string
}

// Filter keeps the lines about one prompt or thread: those that name it, and those about the
// thread and the connection that it came by.
type Filter struct {
	subject Subject // with its key as the log has it
	routes  map[route]bool
	prompts map[string]bool
	found   bool
}

// route is a thread of a connection or, with no thread, the connection itself.
type route struct{ conn, thread string }

// NewFilter reads the whole log once, since lines that belong, such as the opening of the
// connection, come before the first that names the prompt or thread.
func NewFilter(run *Run, subject Subject) (*Filter, error) {
	if subject.Key != "" {
		sum := sha256.Sum256([]byte(subject.Key))
		subject.Key = hex.EncodeToString(sum[:8])
	}
	f := &Filter{subject: subject, routes: map[route]bool{}, prompts: map[string]bool{}}
	if subject == (Subject{}) {
		f.found = true
		return f, nil
	}
	return f, run.Reader().Drain(func(line []byte) error {
		f.Keeps(line)
		return nil
	})
}

// Found reports whether the log has any line of the prompt or thread.
func (f *Filter) Found() bool { return f.found }

// Keeps reports whether a line belongs to the prompt or thread. From a line that names it, the
// filter also learns which connection, thread and prompt to keep other lines of.
func (f *Filter) Keeps(data []byte) bool {
	if f.subject == (Subject{}) {
		return true
	}
	line := parseLine(data)
	fits := func(wanted, got string) bool { return wanted == "" || wanted == got }
	if fits(f.subject.Prompt, line.Prompt) && fits(f.subject.Thread, line.Thread) && fits(f.subject.Key, line.Key) {
		f.found = true
		if line.Conn != "" {
			f.routes[route{line.Conn, line.Thread}] = true
			f.routes[route{conn: line.Conn}] = true
		}
		if line.Prompt != "" {
			f.prompts[line.Prompt] = true
		}
		return true
	}
	// Later news of a prompt, such as its reply, names no connection or thread.
	if line.Prompt != "" {
		return line.Conn == "" && f.prompts[line.Prompt]
	}
	return f.routes[route{line.Conn, line.Thread}]
}
