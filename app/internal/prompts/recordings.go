package prompts

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// maxTranscriptBytes, some ten minutes of speech, is the most that a meta value holds of a transcript.
const maxTranscriptBytes = 8 << 10

// readRecordings gives audio and video their transcripts and pictures. It comes after
// digestKey, so that a retry is recognised even if its transcript comes out differently.
func (s *sealing) readRecordings(ctx context.Context) error {
	var unread []*Attachment
	var files []*media.File
	for _, file := range s.files {
		if file.IsRecording() && !file.wasRead {
			unread, files = append(unread, file), append(files, file.File)
		}
	}
	if len(unread) == 0 || s.isRepeat() {
		return nil
	}
	readings := s.dispatcher.Recordings.ReadAll(ctx, files)
	if ctx.Err() != nil {
		return notDelivered(ctx, ctx.Err())
	}
	for i, file := range unread {
		file.setReading(readings[i])
	}
	return nil
}

// isRepeat reports whether a prompt with this key has gone out, so that this one will not.
func (s *sealing) isRepeat() bool {
	if s.keyDigest == "" {
		return false
	}
	use, err := s.dispatcher.History.FindIdempotencyKey(s.keyDigest)
	// The margin is for a key that would expire between here and the delivery.
	return err == nil && use.Status == domain.StatusWritten && time.Since(use.At) < keyLifetime-time.Minute
}

func (a *Attachment) setReading(reading recordings.Reading) {
	a.wasRead, a.reading = true, reading
	a.shortTranscript = units.Head(reading.Transcript, maxTranscriptBytes)
	if a.shortTranscript == reading.Transcript {
		return
	}
	path, err := a.AddDerived("-transcript.txt", []byte(reading.Transcript))
	if err != nil {
		a.reading.Notes = append(a.reading.Notes, fmt.Sprintf("The transcript is cut short: %v", err))
		return
	}
	a.shortTranscript += fmt.Sprintf("\n[… The whole transcript is in %s]", path)
}

// spokenText joins the files' transcripts.
func spokenText(files []*Attachment) string {
	var transcripts []string
	for _, file := range files {
		if file.reading.Transcript != "" {
			transcripts = append(transcripts, file.reading.Transcript)
		}
	}
	return strings.Join(transcripts, "\n\n")
}
