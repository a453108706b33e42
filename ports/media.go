package ports

import (
	"context"
	"time"
)

// MediaDecoder turns audio and video files into words and pictures, which the model can read.
// It must be safe for concurrent use, and must leave the file as it is. When ctx ends it
// must return, with an error that wraps [context.Cause].
type MediaDecoder interface {
	// CanTranscribe reports, at once, whether a speech recogniser is set. The answer may change.
	CanTranscribe() bool
	// Transcribe returns what is said in the file at path. It returns no text, and no
	// error, if the file is silent or has no sound. It fails if no recogniser is set.
	Transcribe(ctx context.Context, path string) (string, error)
	// MaxTranscribeTime is how long the server waits for Transcribe, with any wait for its turn.
	MaxTranscribeTime() time.Duration
	// Frames returns at most limit pictures that cover the scenes of the file at path, in
	// order. It returns none, and no error, if the file has no video.
	Frames(ctx context.Context, path string, limit int) ([]VideoFrame, error)
}

// VideoFrame is one picture of a video.
type VideoFrame struct {
	// Seconds is its time from the video's start.
	Seconds float64
	JPEG    []byte
}
