// Package watch copies a log from stdin to stdout, and sends its matching lines to a session in batches.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"syscall"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

// shutdownTimeout is how long the copying goes on after Ctrl-C. The log's writer got
// that signal too, and a closed pipe would kill it in the middle of its own shutdown.
const shutdownTimeout = 2 * time.Second

// Request is one use of the command.
type Request struct {
	programs.Process
	Destination *destination.Destination
	Instruction string
	// Match picks the lines to send. Nil picks all.
	Match *regexp.Regexp
	// Before is how many of the lines above a match go with it.
	Before int
	// Again is how long an event that was sent is held back.
	Again  time.Duration
	Masker *mask.Masker
	// Quiet is how long a batch waits for more lines.
	Quiet time.Duration
	// Every is the longest that a batch waits for quiet, and the shortest time between prompts.
	Every time.Duration
}

// Run watches until stdin ends or stdout is closed, and then sends the rest. If a
// signal ends it, nothing more is sent, and it returns that signal.
func (r *Request) Run(ctx context.Context) (interrupt os.Signal, err error) {
	ctx, stopWaitingForAnswers := context.WithCancel(ctx)
	defer stopWaitingForAnswers()
	caught, stopCatching := r.Catch(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	collected := newCollector(r)
	copied := make(chan error, 1)
	go func() { copied <- copyAndCollect(r.Stdout, os.Stdin, collected) }()

	s := &sender{Request: r, collected: collected}
	stopSending := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.sendUntil(ctx, stopSending)
	}()

	interrupt, copyErr := awaitEnd(copied, caught, stopCatching, stopSending)
	<-stopped
	defer func() { s.sayHeld(collected.held() - s.heldTold) }()
	if interrupt != nil {
		unsent := collected.take().total
		if unsent > 0 {
			r.Say("interrupted, with %s not sent", matches(unsent))
		}
		return interrupt, nil
	}
	err = s.send(ctx)
	if err != nil && !mayHaveArrived(err) {
		unsent := collected.take().total
		if unsent == 0 {
			return nil, copyErr // all were repeats, which need no session
		}
		err = fmt.Errorf("%s could not be sent: %w", matches(unsent), err)
	}
	return nil, errors.Join(copyErr, err)
}

// awaitEnd waits for the copying to end or a signal to come, and closes ending at once.
// From then on signals have their default effect, so a second Ctrl-C ends the program.
func awaitEnd(copied <-chan error, caught chan os.Signal, stopCatching func(), ending chan<- struct{}) (interrupt os.Signal, copyErr error) {
	select {
	case copyErr = <-copied:
	case interrupt = <-caught:
	}
	close(ending)
	stopCatching()
	if interrupt == os.Interrupt {
		select {
		case copyErr = <-copied:
		case <-time.After(shutdownTimeout):
		}
	}
	// Ctrl-C also ends the log's writer, and the end of input may be noticed first.
	if interrupt == nil && len(caught) > 0 {
		interrupt = <-caught
	}
	return interrupt, copyErr
}

// copyAndCollect passes each piece on before it looks at it.
func copyAndCollect(out io.Writer, in io.Reader, collected *collector) error {
	defer collected.end()
	buffer := make([]byte, 64<<10)
	for {
		n, readErr := in.Read(buffer)
		if n > 0 {
			_, writeErr := out.Write(buffer[:n])
			_, _ = collected.Write(buffer[:n]) // it cannot fail
			if writeErr != nil {
				return fmt.Errorf("stopped watching, since stdout cannot be written: %w", writeErr)
			}
		}
		if readErr == io.EOF {
			return nil
		}
		if readErr != nil {
			return fmt.Errorf("reading stdin: %w", readErr)
		}
	}
}
