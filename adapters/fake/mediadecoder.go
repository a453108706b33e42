package fake

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// MediaDecoder is a [ports.MediaDecoder] that finds what it is told to in every file.
// The zero value has no recogniser, and finds no video.
type MediaDecoder struct {
	mu      sync.Mutex
	changed signal
	speech  *string
	frames  []ports.VideoFrame
	failure error
	paused  bool
}

var _ ports.MediaDecoder = (*MediaDecoder)(nil)

// CanTranscribe implements [ports.MediaDecoder].
func (d *MediaDecoder) CanTranscribe() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.speech != nil
}

// Transcribe implements [ports.MediaDecoder].
func (d *MediaDecoder) Transcribe(ctx context.Context, _ string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.speech == nil {
		return "", errors.New("no speech recogniser is set")
	}
	if err := d.work(ctx); err != nil {
		return "", err
	}
	return *d.speech, nil
}

// MaxTranscribeTime implements [ports.MediaDecoder].
func (*MediaDecoder) MaxTranscribeTime() time.Duration { return 30 * time.Second }

// Frames implements [ports.MediaDecoder].
func (d *MediaDecoder) Frames(ctx context.Context, _ string, limit int) ([]ports.VideoFrame, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.work(ctx); err != nil {
		return nil, err
	}
	return slices.Clone(d.frames[:min(len(d.frames), max(limit, 0))]), nil
}

// Hear sets a recogniser that hears text, or silence if that is empty.
func (d *MediaDecoder) Hear(text string) { d.set(func() { d.speech = &text }) }

// See sets the pictures of every video.
func (d *MediaDecoder) See(frames ...ports.VideoFrame) { d.set(func() { d.frames = frames }) }

// Fail makes the work fail with err, or succeed again if err is nil.
func (d *MediaDecoder) Fail(err error) { d.set(func() { d.failure = err }) }

// Pause makes the work wait, as a slow recogniser does.
func (d *MediaDecoder) Pause() { d.set(func() { d.paused = true }) }

// Resume ends a pause.
func (d *MediaDecoder) Resume() { d.set(func() { d.paused = false }) }

// work waits out a pause, and returns why the call fails, if it does. d.mu must be held.
func (d *MediaDecoder) work(ctx context.Context) error {
	if d.changed.await(ctx, &d.mu, func() bool { return !d.paused }) != nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.failure
}

func (d *MediaDecoder) set(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	d.changed.notify()
}
