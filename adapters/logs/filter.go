package logs

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Line is the fields of a log line that commands look at.
type Line struct {
	Time string `json:"time"`
	// Stamp is the time as zap writes it by default, in an embedded server's log.
	Stamp   jsontext.Value `json:"ts"`
	Level   string         `json:"level"`
	Message string         `json:"msg"`
	Conn    string         `json:"conn"`
	Thread  string         `json:"thread"`
	Prompt  string         `json:"prompt"`
	Key     string         `json:"key"`
}

// parseLine returns what it can read of a line.
func parseLine(data []byte) (line Line) {
	_ = domain.DecodeJSON(objectIn(data), &line) // a damaged line matches no filter
	if seconds, err := strconv.ParseFloat(string(line.Stamp), 64); err == nil {
		line.Time = time.UnixMicro(int64(seconds * 1e6)).Format(time.RFC3339Nano)
	} else if line.Time == "" {
		line.Time = strings.Trim(string(line.Stamp), `"`)
	}
	return line
}

// objectIn skips what a container's runtime may have put before a line.
func objectIn(data []byte) []byte { return data[max(0, bytes.IndexByte(data, '{')):] }

// ErrNotMentioned means that a search of the logs has found nothing.
var ErrNotMentioned = errors.New("no log mentions that prompt, thread or key; `aiui-claude-channel logs` also shows refusals, which have no prompt id")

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
	f := newFilter(subject)
	if f.found {
		return f, nil
	}
	return f, run.Reader().Drain(func(line []byte) error {
		f.Keeps(line)
		return nil
	})
}

func newFilter(subject Subject) *Filter {
	if subject.Key != "" {
		sum := sha256.Sum256([]byte(subject.Key))
		subject.Key = hex.EncodeToString(sum[:8])
	}
	return &Filter{subject: subject, routes: map[route]bool{}, prompts: map[string]bool{}, found: subject == Subject{}}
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
