package logs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	headerMessage = "log opened"
	pollInterval  = 100 * time.Millisecond
	listInterval  = 5 * time.Second
	tailLines     = 500
)

// Header says whose log a file is. It is the first line of every part.
type Header struct {
	Tag     string `json:"tag"`
	PID     int    `json:"pid"`
	CWD     string `json:"cwd"`
	Private bool   `json:"private,omitzero"`
}

// Run is the log of one server, in files named <start>-<pid>.<part>.jsonl.
type Run struct {
	Header
	dir, name string
	began     time.Time
	parts     []int // the numbers of the files that were on disk when it was listed, in order
}

func newRun(dir string, header Header) *Run {
	began := time.Now().UTC()
	return &Run{Header: header, dir: dir, began: began, name: fmt.Sprintf("%s%03d-%d", began.Format("20060102T150405"), began.Nanosecond()/1e6, header.PID)}
}

// Dir returns the folder of the logs, in the cache folder.
func Dir(cache string) string { return filepath.Join(cache, "logs") }

// Runs returns the logs in dir, newest first.
func Runs(dir string) []*Run {
	runs := listRuns(dir)
	for _, run := range runs {
		if file, err := os.Open(run.path(run.parts[0])); err == nil {
			_ = json.UnmarshalDecode(jsontext.NewDecoder(file), &run.Header) // a log with no header can still be searched for a prompt
			_ = file.Close()
		}
	}
	return runs
}

// listRuns returns the logs in dir, newest first, from the names of the files alone. Of each
// header it knows only the pid.
func listRuns(dir string) (runs []*Run) {
	files, _ := os.ReadDir(dir) // no folder, no logs
	for _, file := range slices.Backward(files) {
		stem, isLog := strings.CutSuffix(file.Name(), ".jsonl")
		name, number, _ := strings.Cut(stem, ".")
		_, owner, _ := strings.Cut(name, "-")
		part, partErr := strconv.Atoi(number)
		pid, pidErr := strconv.Atoi(owner)
		if !isLog || partErr != nil || pidErr != nil {
			continue
		}
		if len(runs) == 0 || runs[len(runs)-1].name != name {
			runs = append(runs, &Run{Header: Header{PID: pid}, dir: dir, name: name})
		}
		run := runs[len(runs)-1]
		run.parts = append(run.parts, part)
		slices.Sort(run.parts)
	}
	return runs
}

func (r *Run) path(part int) string {
	return filepath.Join(r.dir, fmt.Sprintf("%s.%d.jsonl", r.name, part))
}

// partAfter returns the lowest part on disk above the given one, or 0. It lists the whole folder.
func (r *Run) partAfter(part int) int {
	for _, run := range listRuns(r.dir) {
		if run.name != r.name {
			continue
		}
		if i := slices.IndexFunc(run.parts, func(p int) bool { return p > part }); i >= 0 {
			return run.parts[i]
		}
	}
	return 0
}

func (r *Run) hasPart(part int) bool {
	_, err := os.Stat(r.path(part))
	return err == nil
}

// Reader reads a run's whole lines in order, across its parts.
type Reader struct {
	run    *Run
	part   int
	offset int64
	// listedInVain is when the folder was last searched for a later part, and had none.
	listedInVain time.Time
}

// Reader returns a reader at the start of the log.
func (r *Run) Reader() *Reader { return &Reader{run: r} }

// Drain passes emit each line that has been written since the last call.
func (r *Reader) Drain(emit func(line []byte) error) error {
	for {
		// Look for the next part before reading this one. If it exists, this one is
		// complete, so no line can be added between reading it and moving on.
		next := r.nextPart()
		if err := r.drainPart(emit); err != nil || next == 0 {
			return err
		}
		r.part, r.offset = next, 0
	}
}

// nextPart returns the part to read after the current one, or 0 if there is none yet.
// The folder may hold thousands of logs, so it is listed only if the reader has lost its place.
func (r *Reader) nextPart() int {
	expected := r.part + 1
	if i, _ := slices.BinarySearch(r.run.parts, expected); i < len(r.run.parts) {
		expected = r.run.parts[i]
	}
	if r.run.hasPart(expected) {
		return expected
	}
	if r.run.hasPart(r.part) || time.Since(r.listedInVain) < listInterval {
		return 0
	}
	next := r.run.partAfter(r.part)
	if next == 0 {
		r.listedInVain = time.Now()
	}
	return next
}

// Follow drains the log again and again, until ctx ends or emit fails.
func (r *Reader) Follow(ctx context.Context, emit func(line []byte) error) error {
	for {
		if err := r.Drain(emit); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
	}
}

// drainPart emits the current part's new lines. A last line that has no newline yet is left
// for the next call. A part that has been removed counts as empty.
func (r *Reader) drainPart(emit func(line []byte) error) error {
	file, err := os.Open(r.run.path(r.part))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	lines := bufio.NewReader(file)
	for {
		line, err := lines.ReadBytes('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		repeatedHeader := r.offset == 0 && r.part > 1
		r.offset += int64(len(line))
		if repeatedHeader {
			continue
		}
		if err := emit(bytes.TrimSpace(line)); err != nil {
			return err
		}
	}
}

// Tail passes emit the most recent lines, and then follows the log.
func (r *Run) Tail(ctx context.Context, emit func(line []byte) error) error {
	var latest [][]byte
	reader := r.Reader()
	err := reader.Drain(func(line []byte) error {
		latest = append(latest[max(0, len(latest)-(tailLines-1)):], line)
		return nil
	})
	for i := 0; err == nil && i < len(latest); i++ {
		err = emit(latest[i])
	}
	if err != nil {
		return err
	}
	return reader.Follow(ctx, emit)
}
