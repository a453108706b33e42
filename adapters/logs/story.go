package logs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
)

// Story passes emit the lines of a prompt or a thread, oldest first, from the logs
// of every server that has run in r's folder: after a restart, a prompt's answer is
// in another log than its delivery. Only a private server's story has private servers' lines.
func (r *Run) Story(ctx context.Context, prompt, thread string, emit func(line []byte) error) error {
	AwaitQueued()
	name := cmp.Or(prompt, thread)
	if strconv.Quote(name) != `"`+name+`"` {
		name = "" // it is escaped in the log, so every line must be decoded
	}
	for _, run := range slices.Backward(Runs(r.dir)) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if run.CWD != r.CWD || run.Private && !r.Private || !mentions(run, name) {
			continue
		}
		filter, err := NewFilter(run, Subject{Prompt: prompt, Thread: thread})
		if err != nil || !filter.Found() {
			continue // the other logs may still be readable
		}
		err = run.Reader().Drain(func(line []byte) error {
			if !filter.Keeps(line) {
				return nil
			}
			return emit(line)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mentions looks for text without decoding any line, which is far quicker than a filter.
func mentions(run *Run, text string) bool {
	found := errors.New("found")
	return errors.Is(run.Reader().Drain(func(line []byte) error {
		if bytes.Contains(line, []byte(text)) {
			return found
		}
		return nil
	}), found)
}
