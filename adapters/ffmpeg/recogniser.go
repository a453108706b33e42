package ffmpeg

import (
	"context"
	"os/exec"
	"slices"
	"time"
)

// Recogniser is a speech program whose arguments and time depend on the sound's length.
type Recogniser interface {
	// Command returns a command, made with ctx, that prints what is said in a 16 kHz mono 16-bit WAV file.
	// The file is in a private folder, which is removed afterwards.
	Command(ctx context.Context, wav string, length time.Duration) (*exec.Cmd, error)
	// Estimate returns about how long that command takes. The time limit follows from it.
	Estimate(length time.Duration) time.Duration
}

// program is a recogniser of which only the command line is known.
type program []string

func (p program) Command(ctx context.Context, wav string, _ time.Duration) (*exec.Cmd, error) {
	return exec.CommandContext(ctx, p[0], slices.Concat(p[1:], []string{wav})...), nil
}

func (program) Estimate(length time.Duration) time.Duration { return length }
