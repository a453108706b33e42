package prompts

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	maxTextBytes = 32 << 20
	maxFiles     = 100
)

var errTextTooLong = fmt.Errorf("%w: one prompt's text may be 32 MiB", domain.ErrLimit)

// draft implements [domain.Draft].
type draft struct {
	*Dispatcher
	sender Sender

	written  bytes.Buffer
	reserved int // of the budget for unfinished text
	files    []*media.File

	prompt       domain.Prompt
	key          string
	expectsReply bool

	pending    *pendingWrite
	keepFiles  bool
	subscribed bool
}

// NewDraft begins a prompt. The caller must discard it in the end, sent or not.
func (d *Dispatcher) NewDraft(sender Sender) domain.Draft {
	return &draft{Dispatcher: d, sender: sender}
}

func (d *draft) Write(text []byte) (int, error) {
	if d.written.Len()+len(text) > maxTextBytes {
		return 0, errTextTooLong
	}
	if err := d.text.Reserve(len(text)); err != nil {
		return 0, err
	}
	d.reserved += len(text)
	return d.written.Write(text)
}

func (d *draft) Attach(name, mediaType string) (io.Writer, error) {
	if len(d.files) == maxFiles {
		return nil, fmt.Errorf("%w: a prompt may have 100 files", domain.ErrLimit)
	}
	file, err := media.Create(d.Store, name, mediaType)
	if err != nil {
		return nil, err
	}
	d.files = append(d.files, file)
	return file, nil
}

func (d *draft) Seal(submission domain.Submission) error {
	if err := submission.Check(); err != nil {
		return err
	}
	if d.written.Len()+len(submission.Text) > maxTextBytes {
		return errTextTooLong
	}
	text := submission.Text
	if d.written.Len() > 0 {
		text = d.written.String() + text
	}
	if text == "" && len(d.files) == 0 {
		return domain.ErrEmptyPrompt
	}
	if !utf8.ValidString(text) {
		return errors.New("the text is not valid UTF-8")
	}
	for _, file := range d.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}

	prompt := domain.Prompt{ID: ids.New(), Content: text, Meta: make(map[string]string, len(submission.Meta)+3)}
	maps.Copy(prompt.Meta, submission.Meta)
	prompt.Meta["kind"], prompt.Meta["prompt_id"] = "prompt", prompt.ID
	if submission.ExpectsReply {
		prompt.Meta["reply"] = "expected"
	}
	for i, file := range d.files {
		addFileMeta(prompt.Meta, i, file)
	}
	if text == "" {
		prompt.Content = describe(d.files)
	}
	if err := d.fit(&prompt); err != nil {
		return err
	}

	d.prompt, d.key, d.expectsReply = prompt, submission.IdempotencyKey, submission.ExpectsReply
	d.hold(len(prompt.Content))
	return nil
}

func (d *draft) Discard() {
	d.hold(0)
	if !d.keepFiles {
		for _, file := range d.files {
			file.Discard()
		}
	}
}

// hold frees the written text, and leaves size bytes on the budget in its place.
func (d *draft) hold(size int) {
	d.text.Adjust(size - d.reserved)
	d.reserved, d.written = size, bytes.Buffer{}
}

// fileKey numbers a meta key for the file at index: file_path, then file_path_2 and so on.
func fileKey(key string, index int) string {
	if index == 0 {
		return key
	}
	return key + "_" + strconv.Itoa(index+1)
}

func addFileMeta(meta map[string]string, index int, file *media.File) {
	meta[fileKey("file_path", index)] = file.Path
	meta[fileKey("file_name", index)] = file.Label()
	meta[fileKey("file_type", index)] = file.Type
	if file.Original != "" {
		meta[fileKey("file_original", index)] = file.Original
	}
}

func describe(files []*media.File) string {
	parts := make([]string, len(files))
	for i, file := range files {
		parts[i] = fmt.Sprintf("%s (%s, %d bytes)", file.Label(), file.Type, file.Size)
	}
	return "Attached: " + strings.Join(parts, ", ")
}
