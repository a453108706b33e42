package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read passes emit a subject's lines from any stream of JSON lines, such as an embedded server's log. Unless it
// is to follow the stream, it first reads all of it, since some of a subject's lines come before the first that names it.
func Read(stream io.Reader, subject Subject, follow bool, emit func(line []byte) error) error {
	filter := newFilter(subject)
	lines := bufio.NewReader(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)))
	var held [][]byte
	for {
		line, err := lines.ReadBytes('\n')
		if line = bytes.TrimSpace(line); len(line) > 0 {
			if kept := filter.Keeps(line); !follow && subject != (Subject{}) {
				held = append(held, line)
			} else if kept {
				err = cmp.Or(emit(line), err)
			}
		}
		if err == io.EOF {
			break
		} else if err != nil {
			return err
		}
	}
	if !filter.Found() {
		return ErrNotMentioned
	}
	for _, line := range held {
		if filter.Keeps(line) {
			if err := emit(line); err != nil {
				return err
			}
		}
	}
	return nil
}
