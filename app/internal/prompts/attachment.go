package prompts

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
)

// Attachment is one file of a draft.
type Attachment struct {
	*media.File

	// wasRead is set once the file has been to the decoder, so that it goes only once.
	wasRead bool
	reading recordings.Reading
	// shortTranscript is the transcript, or else its start and where the whole is.
	shortTranscript string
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
