package logs

import "github.com/aiuiclaudechannel/aiui-claude-channel/domain"

// Line is the fields of a log line that commands look at.
type Line struct {
	Time    string `json:"time"`
	Level   string `json:"level"`
	Message string `json:"msg"`
	Conn    string `json:"conn"`
	Thread  string `json:"thread"`
	Prompt  string `json:"prompt"`
}

// ParseLine returns what it can read of a line.
func ParseLine(data []byte) (line Line) {
	_ = domain.DecodeJSON(data, &line) // a damaged line matches no filter
	return line
}

// Filter keeps the lines about one prompt or thread: those that name it, and those about the
// thread and the connection that it came by.
type Filter struct {
	prompt, thread string
	routes         map[route]bool
	prompts        map[string]bool
	found          bool
}

// route is a thread of a connection or, with no thread, the connection itself.
type route struct{ conn, thread string }

// NewFilter reads the whole log once, since lines that belong, such as the opening of the
// connection, come before the first that names the prompt or thread. Either name may be empty.
func NewFilter(run *Run, prompt, thread string) (*Filter, error) {
	f := &Filter{prompt: prompt, thread: thread, routes: map[route]bool{}, prompts: map[string]bool{}}
	if prompt == "" && thread == "" {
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
	if f.prompt == "" && f.thread == "" {
		return true
	}
	line := ParseLine(data)
	if (f.prompt == "" || f.prompt == line.Prompt) && (f.thread == "" || f.thread == line.Thread) {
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
