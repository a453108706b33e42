// Package printer is a sink with no model behind it. It shows each prompt as the model would get it.
package printer

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Printer is a [ports.PromptSink]. Prompts wait until [Printer.Begin] has been called.
type Printer struct {
	printLine func(string) error
	busy      *semaphore.Weighted
}

// New returns a printer that calls printLine for one text at a time.
func New(printLine func(string) error) *Printer {
	p := &Printer{printLine, semaphore.NewWeighted(1)}
	p.busy.TryAcquire(1)
	return p
}

// Begin prints the line that must come before any prompt.
func (p *Printer) Begin(line string) { p.print(line) }

// SendPrompt implements [ports.PromptSink].
func (p *Printer) SendPrompt(ctx context.Context, prompt domain.Prompt) error {
	if err := p.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	done := p.print(prompt.Tag())
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return &ports.PendingError{Done: done}
	}
}

// print writes text in the background, and then releases p.busy, which its caller holds.
func (p *Printer) print(text string) <-chan error {
	done := make(chan error, 1)
	go func() {
		err := p.printLine(text)
		p.busy.Release(1)
		done <- err
	}()
	return done
}
