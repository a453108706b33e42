package recordings

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// framesTimeLimit is for the pictures of one video. Those of all the videos of a prompt are begun together.
const framesTimeLimit = 30 * time.Second

const maxFrames = 8

// Reading is what was made of one recording.
type Reading struct {
	// Transcript is all that was said.
	Transcript string
	// Frames are the paths of a video's pictures, in order.
	Frames []string
	// Notes say what is missing, and why.
	Notes []string
}

// ReadAll returns a reading for each of a prompt's committed recordings. What
// fails, or is not done within the time limit, becomes a note.
func (r *Reader) ReadAll(ctx context.Context, files []*media.File) []Reading {
	readings := make([]Reading, len(files))
	if r.Decoder == nil || len(files) == 0 {
		return readings
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	ctx, done := r.begin(ctx, paths...)
	defer done()
	var all sync.WaitGroup
	for i, file := range files {
		all.Go(func() { readings[i] = r.read(ctx, file) })
	}
	all.Wait()
	return readings
}

// read works on sound and pictures side by side, so that one being slow does not cost the other.
func (r *Reader) read(ctx context.Context, file *media.File) Reading {
	var reading Reading
	var speechErr, framesErr error
	var speech sync.WaitGroup
	canTranscribe := r.CanTranscribe()
	if canTranscribe {
		speech.Go(func() { reading.Transcript, speechErr = r.transcribe(ctx, file.Path) })
	}
	if strings.HasPrefix(file.Type, "video/") {
		reading.Frames, framesErr = r.storeFrames(ctx, file)
	}
	speech.Wait()

	// A screen recording is often silent, which is worth no note.
	onlySound := len(reading.Frames) == 0 && framesErr == nil
	switch {
	case speechErr != nil:
		reading.Notes = append(reading.Notes, NoTranscript(speechErr))
	case onlySound && !canTranscribe:
		reading.Notes = append(reading.Notes, NoTranscript(ErrNoRecogniser))
	case onlySound && reading.Transcript == "":
		reading.Notes = append(reading.Notes, "No speech was heard in it.")
	}
	if framesErr != nil {
		r.Log.Warn("no pictures were taken from a video", zap.Error(framesErr))
		reading.Notes = append(reading.Notes, fmt.Sprintf("Its pictures are missing: %v", framesErr))
	}
	return reading
}

// NoTranscript is the note for a recording that was not transcribed.
func NoTranscript(cause error) string { return fmt.Sprintf("There is no transcript: %v", cause) }

// storeFrames returns the paths of the pictures that it stored, even with an error.
func (r *Reader) storeFrames(ctx context.Context, file *media.File) (paths []string, err error) {
	defer r.recoverInto(&err)
	ctx, cancel := withTimeLimit(ctx, framesTimeLimit)
	defer cancel()
	frames, err := r.Decoder.Frames(ctx, file.Path, maxFrames)
	if err != nil {
		return nil, err
	}
	for _, frame := range frames {
		path, err := file.AddDerived(frameSuffix(frame), frame.JPEG)
		if err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// frameSuffix puts a picture's time in its name, as in "-at-75.25s.jpg".
func frameSuffix(frame ports.VideoFrame) string { return fmt.Sprintf("-at-%.2fs.jpg", frame.Seconds) }
