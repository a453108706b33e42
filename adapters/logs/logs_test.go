package logs

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

func writerIn(t *testing.T, dir string, pid int) *fileWriter {
	w := &fileWriter{run: newRun(dir, Header{Tag: "t", PID: pid}), inUse: func(pid int) bool { return pid == 1 }, warn: func(err error) { t.Error(err) }}
	t.Cleanup(func() { _ = w.file.Close() })
	return w
}

func TestReaderLosesNoLineToRotationAndTheSizeIsCapped(t *testing.T) {
	dir := t.TempDir()
	w, padding := writerIn(t, dir, 1), strings.Repeat("x", 1<<20)
	reader, read := w.run.Reader(), -1
	for i := range 90 {
		check.Must(fmt.Fprintf(w, "%d %s\n", i, padding))
		if i%10 == 9 {
			check.OK(t, reader.Drain(func(line []byte) error {
				if read >= 0 && !bytes.HasPrefix(line, fmt.Appendf(nil, "%d ", read)) {
					return fmt.Errorf("line %d is %.20s", read, line)
				}
				read++
				return nil
			}))
		}
	}
	check.Same(t, read, 90)
	check.Same(t, Runs(dir)[0].parts, []int{10, 11, 12, 13})
	check.Same(t, Runs(dir)[0].Tag, "t")
}

func drained(t *testing.T, reader *Reader) (lines []string) {
	t.Helper()
	check.OK(t, reader.Drain(func(line []byte) error {
		lines = append(lines, string(line))
		return nil
	}))
	return lines
}

func writePart(t *testing.T, run *Run, part int) {
	t.Helper()
	check.OK(t, os.WriteFile(run.path(part), fmt.Appendf(nil, "{}\npart %d\n", part), 0o600))
}

func TestReaderFindsItsPlaceAmongRemovedParts(t *testing.T) {
	run := newRun(t.TempDir(), Header{PID: 1})
	reader := run.Reader()
	writePart(t, run, 3)
	check.Same(t, drained(t, reader), []string{"part 3"})
	check.OK(t, os.Remove(run.path(3)))
	for _, part := range []int{7, 8} {
		writePart(t, run, part)
	}
	check.Same(t, drained(t, reader), []string{"part 7", "part 8"})
	writePart(t, run, 10)
	check.Same(t, drained(t, Runs(run.dir)[0].Reader()), []string{"part 7", "part 8", "part 10"})
}

// Listing the folder would allocate for each of its files.
func TestFollowingCostsNoMoreAmongManyLogs(t *testing.T) {
	const others = 500
	run := newRun(t.TempDir(), Header{PID: 1})
	for i := range others {
		writePart(t, newRun(run.dir, Header{PID: 2 + i}), 1)
	}
	writePart(t, run, 1)
	reader := run.Reader()
	for _, state := range []string{"on disk", "removed"} {
		if allocations := testing.AllocsPerRun(20, func() { drained(t, reader) }); allocations >= others {
			t.Errorf("with the log %s, a look for new lines makes %.0f allocations", state, allocations)
		}
		check.OK(t, os.RemoveAll(run.path(1)))
	}
}

func TestStoryFindsAThreadHoweverItIsNamed(t *testing.T) {
	run := newRun(t.TempDir(), Header{PID: 1, CWD: "/p"})
	lines := map[string]string{"plain": `{"thread":"plain"}`, `a "b"`: `{"thread":"a \"b\""}`}
	check.OK(t, os.WriteFile(run.path(1), fmt.Appendf(nil, "{\"cwd\":\"/p\"}\n%s\n%s\n", lines["plain"], lines[`a "b"`]), 0o600))
	for thread, want := range lines {
		var found []string
		check.OK(t, run.Story(t.Context(), "", thread, func(line []byte) error {
			found = append(found, string(line))
			return nil
		}))
		check.Same(t, found, []string{want})
	}
}

func TestOldLogsArePrunedUnlessInUse(t *testing.T) {
	dir := t.TempDir()
	for name, age := range map[string]time.Duration{"2020-1.1.jsonl": 99, "2020-2.1.jsonl": 15, "2020-3.1.jsonl": 13, "notes.txt": 99} {
		check.OK(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		check.OK(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age*24*time.Hour)))
	}
	check.Must(io.WriteString(writerIn(t, dir, 4), "{}\n"))
	check.Mentions(t, check.Must(os.ReadDir(dir)), "[- 2020-1.1.jsonl - 2020-3.1.jsonl - 20", "notes.txt")
}

// This file is a format that must stay readable.
func TestStoredLog(t *testing.T) {
	dir := t.TempDir()
	const written = `{"level":"info","time":"2026-01-02T03:04:05.006Z","msg":"prompt written","tag":"t","conn":"c","prompt":"p","thread":"a \u001b` + "\u009b" + `","bytes":2}`
	check.OK(t, os.WriteFile(filepath.Join(dir, "20260102T030405000-7.1.jsonl"), []byte(
		`{"level":"info","time":"2026-01-02T03:04:05.000Z","msg":"log opened","schema":1,"tag":"t","pid":7,"cwd":"/p"}`+"\n"+written+"\n"+`{"half a li`), 0o600))
	run := Runs(dir)[0]
	filter := check.Must(NewFilter(run, Subject{Prompt: "p"}))
	check.Same(t, run.Header, Header{Tag: "t", PID: 7, CWD: "/p"})
	check.Same(t, filter.Found(), true)
	check.Mentions(t, Pretty([]byte(written), func(_ terminal.Colour, text string) string { return text }),
		`:05.006 INFO  prompt written         conn=c prompt=p thread="a \u001b\u009b" bytes=2`)
}

func TestFullQueueSaysWhatItDropped(t *testing.T) {
	var out bytes.Buffer
	q := newQueue(&out)
	q.flushMu.Lock() // a reader that has stalled
	for range 10 {
		check.Must(q.Write(bytes.Repeat([]byte{'\n'}, 1<<20)))
	}
	q.flushMu.Unlock()
	q.flush()
	check.Mentions(t, strings.TrimSpace(out.String()), "log lines dropped", `"lines":2`)
}
