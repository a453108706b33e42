package logs

import (
	"encoding/json"
	"os"
	"time"
)

const (
	partBytes = 8 << 20
	keptParts = 4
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
	warned bool
}

func (w *fileWriter) Write(lines []byte) (int, error) {
	var err error
	if w.file == nil || w.size+len(lines) > partBytes {
		err = w.nextPart()
	}
	if err == nil {
		if _, err = w.file.Write(lines); err != nil {
			_ = w.file.Truncate(int64(w.size)) // no half line stays
		} else {
			w.size += len(lines)
		}
	}
	if err != nil && !w.warned {
		w.warn(err)
	}
	w.warned = err != nil
	return len(lines), err
}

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
	}{"info", string(timestamp(w.run.began)), headerMessage, 1, w.run.Header})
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
	w.file, w.size, w.part = file, size, w.part+1
	_ = os.Remove(w.run.path(w.part - keptParts)) // mostly there is none
	return nil
}

// prune removes the logs of ended servers that are too old, or past the total size, oldest first.
func prune(dir string, inUse func(pid int) bool) {
	var total int64
	for _, run := range namedRuns(dir) {
		for _, part := range run.listed {
			info, err := os.Stat(run.path(part))
			if err != nil {
				continue
			}
			if total += info.Size(); (total > keptBytes || time.Since(info.ModTime()) > keptFor) && !inUse(run.PID) {
				_ = os.Remove(run.path(part)) // the next server tries again
			}
		}
	}
}
