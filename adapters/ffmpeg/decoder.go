// Package ffmpeg turns recordings into words and pictures, by running ffmpeg and a speech recogniser on this machine.
package ffmpeg

import (
	"context"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// maxJobs is how many sounds, and how many videos, are worked on at once. Each job uses several cores.
const maxJobs = 2

type decoder struct {
	recogniser func() Recogniser
	// Pictures have slots of their own, since a long transcription would use up their time.
	soundSlots, videoSlots *semaphore.Weighted
}

// New returns a decoder that looks for ffmpeg on the PATH. In the background, it removes the
// temporary files of decoders whose process was killed.
//
// recogniser, which may be nil, is asked at each use for a program and its arguments, and returns
// none if there is no recogniser. The program gets the path of a 16 kHz mono 16-bit WAV file
// as its last argument, and prints the text.
func New(recogniser func() []string) ports.MediaDecoder {
	return NewWith(func() Recogniser {
		if recogniser == nil {
			return nil
		}
		if arguments := recogniser(); len(arguments) > 0 {
			return program(arguments)
		}
		return nil
	})
}

// NewWith is like [New], for a [Recogniser]. The function returns nil while there is none.
func NewWith(recogniser func() Recogniser) ports.MediaDecoder {
	go removeAbandonedJobs(os.TempDir()) // which may be large, and must not delay the start
	return &decoder{recogniser: recogniser, soundSlots: semaphore.NewWeighted(maxJobs), videoSlots: semaphore.NewWeighted(maxJobs)}
}

// job is the work on one file.
type job struct {
	// input is the file's absolute path, and dir a private folder for what is made from it.
	input, dir string
}

// begin waits for a free slot. The caller must call end, which removes the job's folder.
func begin(ctx context.Context, slots *semaphore.Weighted, path string) (_ job, end func(), err error) {
	input, err := filepath.Abs(path)
	if err != nil {
		return job{}, nil, err
	}
	if slots.Acquire(ctx, 1) != nil {
		return job{}, nil, context.Cause(ctx)
	}
	dir, remove, err := makeJobFolder()
	if err != nil {
		slots.Release(1)
		return job{}, nil, err
	}
	return job{input, dir}, func() {
		remove()
		slots.Release(1)
	}, nil
}

func (j job) path(name string) string { return filepath.Join(j.dir, name) }
