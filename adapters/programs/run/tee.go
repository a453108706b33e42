package run

import (
	"errors"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
)

// lingerTimeout is how long output is waited for after the command has ended. A
// background process that it started may keep the pipe open for ever.
const lingerTimeout = time.Second

// tee copies a command's output to this program's own, and keeps it too.
//
// exec.Cmd could do the copying, but its WaitDelay also counts the time spent
// on a slow reader, such as a pager, and would cut the output short.
type tee struct {
	kept       capture
	exited     chan struct{}
	copies     []chan error
	readerLeft atomic.Bool
}

// startWithTee starts child with pipes for its output.
func startWithTee(child *exec.Cmd, ownStdout *os.File) (*tee, error) {
	t := &tee{exited: make(chan struct{})}
	stdout, err := t.pipeTo(ownStdout)
	if err != nil {
		return nil, err
	}
	defer stdout.Close() // the child has its own copy
	child.Stdout = stdout
	child.Stderr = stdout
	// Where both go to one place, a single pipe keeps their order.
	if !sameFile(ownStdout, os.Stderr) {
		stderr, err := t.pipeTo(os.Stderr)
		if err != nil {
			return nil, err
		}
		defer stderr.Close()
		child.Stderr = stderr
	}
	return t, child.Start()
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// finish waits for the last output of a command that has ended, and returns what was kept.
func (t *tee) finish() (kept string, writeErr error) {
	close(t.exited)
	for _, copied := range t.copies {
		writeErr = errors.Join(writeErr, <-copied)
	}
	return t.kept.text(), writeErr
}

// pipeTo returns the writing end of a pipe that is copied to out.
func (t *tee) pipeTo(out *os.File) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	copied := make(chan error, 1)
	t.copies = append(t.copies, copied)
	go func() {
		// If out has failed, closing the pipe passes that on to the command.
		defer reader.Close()
		err := t.copy(out, reader)
		if isBrokenPipe(err) {
			t.readerLeft.Store(true)
			err = nil
		}
		copied <- err
	}()
	return writer, nil
}

func (t *tee) copy(out, pipe *os.File) error {
	kept := output.Decoder(&t.kept)
	defer kept.Close()
	buffer := make([]byte, 64<<10)
	lingerLeft := lingerTimeout
	for {
		n, late := t.read(pipe, buffer, &lingerLeft)
		if n > 0 {
			_, _ = kept.Write(buffer[:n]) // a capture cannot fail
			if _, err := out.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if late {
			return handOver(pipe, out)
		}
		if n == 0 {
			return nil
		}
	}
}

// read returns 0 at the end of the pipe. It is late once the waits since the command ended have used up lingerLeft.
// It reads in a goroutine since a pipe on Windows takes no deadline.
func (t *tee) read(pipe *os.File, buffer []byte, lingerLeft *time.Duration) (n int, late bool) {
	count := make(chan int, 1)
	go func() {
		n, _ := pipe.Read(buffer) // any error is the end
		count <- n
	}()
	select {
	case n := <-count:
		return n, false
	case <-t.exited:
	}
	began := time.Now()
	select {
	case n := <-count:
		*lingerLeft -= time.Since(began)
		return n, false
	case <-time.After(*lingerLeft):
	}
	for { // a read that has yet to begin cannot be interrupted on Windows
		interruptRead(pipe)
		select {
		case n := <-count:
			return n, true
		case <-time.After(time.Millisecond):
		}
	}
}
