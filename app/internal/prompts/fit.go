package prompts

import (
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// maxInlineBytes is the most text that a push carries; more would overflow the model's context.
	maxInlineBytes = 512 << 10
	// The sizes of the start, and of the end, that stand in for a stored text.
	pushExcerptBytes  = 30 << 10
	inboxExcerptBytes = 4 << 10
)

// fit stores as files whatever the model cannot be handed in one piece.
// After an error the draft has no more files than before.
func (d *draft) fit(prompt *domain.Prompt) (err error) {
	attached := len(d.files)
	defer func() {
		if err != nil {
			for _, file := range d.files[attached:] {
				file.Discard()
			}
			d.files = d.files[:attached]
		}
	}()
	if d.inbox == nil {
		if len(prompt.Content) > maxInlineBytes {
			return d.storeText(prompt, pushExcerptBytes)
		}
		return nil
	}
	if !fitsInbox(*prompt) && len(prompt.Content) > 2*inboxExcerptBytes {
		if err := d.storeText(prompt, inboxExcerptBytes); err != nil {
			return err
		}
	}
	if !fitsInbox(*prompt) {
		return d.storeMeta(prompt)
	}
	return nil
}

func (d *draft) storeText(prompt *domain.Prompt, excerpt int) error {
	text := prompt.Content
	file, err := d.storeFile("prompt.txt", "text/plain", text)
	if err != nil {
		return err
	}
	addFileMeta(prompt.Meta, len(d.files)-1, file)
	start, end := strings.ToValidUTF8(text[:excerpt], ""), strings.ToValidUTF8(text[len(text)-excerpt:], "")
	prompt.Content = fmt.Sprintf("%s\n[… %d bytes are left out here. The whole text is in %s …]\n%s", start, len(text)-len(start)-len(end), file.Path, end)
	return nil
}

func (d *draft) storeMeta(prompt *domain.Prompt) error {
	file, err := d.storeFile("meta.json", "application/json", string(encodeJSON(prompt.Meta)))
	if err != nil {
		return err
	}
	maps.DeleteFunc(prompt.Meta, func(key, _ string) bool { return key != "kind" && key != "prompt_id" && key != "reply" })
	addFileMeta(prompt.Meta, 0, file)
	prompt.Content += fmt.Sprintf("\n[This prompt's meta, with any attachments, is in %s]", file.Path)
	return nil
}

func (d *draft) storeFile(name, mediaType, content string) (*media.File, error) {
	file, err := media.Create(d.Store, name, mediaType)
	if err != nil {
		return nil, err
	}
	d.files = append(d.files, file)
	// A reader without WriteTo is copied in pieces, not duplicated whole.
	if _, err := io.Copy(file, struct{ io.Reader }{strings.NewReader(content)}); err != nil {
		return nil, err
	}
	return file, file.Commit()
}
