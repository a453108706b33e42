// Package fake has an in-memory side for every port, so that a format, a page
// or a transport can be tested with no socket, subprocess or disk.
package fake

import (
	"context"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Sink is a host that records its prompts. The zero value is ready to use.
type Sink struct {
	mu      sync.Mutex
	changed signal
	prompts []domain.Prompt
	taken   int // how many prompts Next has returned
	failure error
	paused  bool
	script  func(domain.Prompt)
}

var _ ports.PromptSink = (*Sink)(nil)

// SendPrompt implements [ports.PromptSink].
func (s *Sink) SendPrompt(ctx context.Context, prompt domain.Prompt) error {
	s.mu.Lock()
	err := s.changed.await(ctx, &s.mu, func() bool { return !s.paused })
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = s.failure
	}
	script := s.script
	if err == nil {
		s.prompts = append(s.prompts, prompt)
		s.changed.notify()
	}
	s.mu.Unlock()
	if err == nil && script != nil {
		script(prompt)
	}
	return err
}

// Prompts returns every prompt delivered so far.
func (s *Sink) Prompts() []domain.Prompt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.prompts)
}

// Next waits for the oldest prompt that it has not returned yet.
func (s *Sink) Next(ctx context.Context) (domain.Prompt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.changed.await(ctx, &s.mu, func() bool { return s.taken < len(s.prompts) }); err != nil {
		return domain.Prompt{}, err
	}
	s.taken++
	return s.prompts[s.taken-1], nil
}

// OnPrompt sets a script that stands in for the model. It runs for each prompt, before the
// sender hears of the delivery, and may call the server's Reply and CallPageTool.
func (s *Sink) OnPrompt(script func(domain.Prompt)) { s.set(func() { s.script = script }) }

// Fail refuses prompts with err, or accepts them again if err is nil.
func (s *Sink) Fail(err error) { s.set(func() { s.failure = err }) }

// Pause makes prompts wait, as a host that does not read does.
func (s *Sink) Pause() { s.set(func() { s.paused = true }) }

// Resume ends a pause.
func (s *Sink) Resume() { s.set(func() { s.paused = false }) }

func (s *Sink) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.notify()
}
