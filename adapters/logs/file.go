package logs

import (
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// A running server keeps its latest keptParts files, each of about partBytes.
	partBytes = 8 << 20
	keptParts = 4
	// The logs of servers that have ended are pruned past this age, or this size for all together.
	keptFor   = 14 * 24 * time.Hour
	keptBytes = 256 << 20
)

// fileWriter writes a run as numbered parts. None is ever renamed, so a reader that follows the log loses no line.
type fileWriter struct {
	run   *Run
	inUse func(pid int) bool
	warn  func(error)

	file   *os.File
	part   int
	size   int
	warned bool // the last write failed, so another failure needs no new warning
}

func (w *fileWriter) Write(lines []byte) (int, error) {
	var err error
	if w.file == nil || w.size+len(lines) > partBytes {
		err = w.nextPart()
	}
	if err == nil {
		err = w.appendLines(lines)
	}
	if err != nil && !w.warned {
		w.warn(err)
	}
	w.warned = err != nil
	return len(lines), err
}

// appendLines writes all the lines or none, so that a full disk leaves no half line in the file.
func (w *fileWriter) appendLines(lines []byte) error {
	if _, err := w.file.Write(lines); err != nil {
		_ = w.file.Truncate(int64(w.size))
		return err
	}
	w.size += len(lines)
	return nil
}

// nextPart begins a new file with the header, and removes the part that is now one too many.
// Before the first part, it prunes other servers' logs.
func (w *fileWriter) nextPart() error {
	if w.part == 0 {
		prune(w.run.dir, w.inUse)
	}
	if err := os.MkdirAll(w.run.dir, 0o700); err != nil {
		return err
	}
	header, err := json.Marshal(struct {
		Level   string `json:"level"`
		Time    string `json:"time"`
		Message string `json:"msg"`
		Schema  int    `json:"schema"`
		Header
	}{"info", timestamp(w.run.began), headerMessage, 1, w.run.Header}, jsontext.AllowInvalidUTF8(true)) // a folder's name need not be UTF-8
	if err != nil {
		return err
	}
	file, err := os.OpenFile(w.run.path(w.part+1), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	size, err := file.Write(append(header, '\n'))
	if err != nil {
		_ = file.Close()
		return err
	}
	if w.file != nil {
		_ = w.file.Close()
	}
	w.file, w.size = file, size
	w.part++
	_ = os.Remove(w.run.path(w.part - keptParts)) // a short log has no such part
	return nil
}

// prune removes the logs of ended servers that are too old, or past the total size, oldest first.
func prune(dir string, inUse func(pid int) bool) {
	var total int64
	for _, run := range listRuns(dir) { // newest first
		for _, part := range run.parts {
			info, err := os.Stat(run.path(part))
			if err != nil {
				continue
			}
			total += info.Size()
			expired := total > keptBytes || time.Since(info.ModTime()) > keptFor
			if expired && !inUse(run.PID) {
				_ = os.Remove(run.path(part)) // the next server tries again
			}
		}
	}
}
