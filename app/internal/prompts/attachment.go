package prompts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
)

// Attachment is one file of a draft, and is the writer that [domain.Thread.Attach] returns. Its own methods
// are for a built-in format that needs a file before the draft is sealed, and must be called during a frame.
type Attachment struct {
	*media.File
	draft *draft // nil for a file that sealing added

	// wasRead is set once the file has been to the decoder, so that it goes only once.
	wasRead bool
	reading recordings.Reading
	// shortTranscript is the transcript, or else its start and where the whole is.
	shortTranscript string
}

// Finish commits the file now, which gives it its path.
func (a *Attachment) Finish() error {
	defer a.draft.source.watchForStall()()
	if _, err := a.Digest(); err != nil { // an idempotency key may need it, and it cannot be had later
		return err
	}
	return a.Commit(a.draft.source.Context)
}

// Transcribe returns what is said in a finished file. If it fails, the file's note will say why.
func (a *Attachment) Transcribe() (string, error) {
	defer a.draft.source.watchForStall()()
	text, err := a.draft.dispatcher.Recordings.Transcribe(a.draft.source.Context, a.Path)
	if err != nil {
		a.setReading(recordings.Reading{Notes: []string{recordings.NoTranscript(err)}})
	}
	return text, err
}

// Withdraw removes the file, and takes it out of the prompt.
func (a *Attachment) Withdraw() {
	a.Discard()
	a.draft.files = slices.DeleteFunc(a.draft.files, func(file *Attachment) bool { return file == a })
}

// fileKey numbers a meta key for the file at index: file_path, then file_path_2 and so on.
func fileKey(key string, index int) string {
	if index == 0 {
		return key
	}
	return key + "_" + strconv.Itoa(index+1)
}

func addFileMeta(meta map[string]string, index int, file *Attachment) {
	meta[fileKey("file_path", index)] = file.Path
	meta[fileKey("file_name", index)] = file.Label()
	meta[fileKey("file_type", index)] = file.Type
	for key, value := range map[string]string{
		"file_original":   file.Original,
		"file_transcript": file.shortTranscript,
		"file_frames":     strings.Join(file.reading.Frames, "\n"),
		"file_note":       strings.TrimSpace(file.Note + "\n" + strings.Join(file.reading.Notes, "\n")),
	} {
		if value != "" {
			meta[fileKey(key, index)] = value
		}
	}
}

func listFiles(files []*Attachment) string {
	parts := make([]string, len(files))
	for i, file := range files {
		parts[i] = fmt.Sprintf("%s (%s, %d bytes)", file.Label(), file.Type, file.Size)
	}
	return "Attached: " + strings.Join(parts, ", ")
}
