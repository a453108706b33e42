package prompts

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/schema"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxInlineBytes is the most text that a push carries; more would overflow the model's context.
	maxInlineBytes = 512 << 10
	// The sizes of the start, and of the end, that stand in for a stored text.
	pushExcerptBytes  = 30 << 10
	inboxExcerptBytes = 4 << 10
	// What the history keeps of a prompt's text, and of its page's title and URL.
	keptTextBytes = 64 << 10
	keptPageBytes = 512
)

// sealing is the state of a draft while it is sealed. Its Text is the whole text.
type sealing struct {
	domain.Submission
	dispatcher *Dispatcher
	sender     domain.Sender
	// files begins as the draft's own. Those that a step appends are removed if sealing fails.
	files []*Attachment

	keyDigest string
	prompt    domain.Prompt
	entry     domain.HistoryEntry
}

// sealSteps run in order, on the sender's goroutine and under no lock. So a step
// may be slow, provided that it returns when its context ends: the sender has then left.
var sealSteps = [...]func(*sealing, context.Context) error{
	(*sealing).check,
	(*sealing).digestKey,
	(*sealing).commitFiles,
	(*sealing).readRecordings,
	(*sealing).compose,
	(*sealing).describeForHistory,
	(*sealing).giveSchema,
	(*sealing).fit,
}

func (s *sealing) run(ctx context.Context) error {
	for _, step := range sealSteps {
		if err := step(s, ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *sealing) check(context.Context) error {
	if err := s.Check(); err != nil {
		return err
	}
	if s.Text == "" && len(s.files) == 0 {
		return domain.ErrEmptyPrompt
	}
	if !utf8.ValidString(s.Text) {
		return errors.New("the text is not valid UTF-8")
	}
	if s.Schema == nil {
		return nil
	}
	compact := jsontext.Value(bytes.Clone(s.Schema))
	_ = compact.Compact() // what is not JSON stays as it is, and is refused next
	s.Schema, s.ExpectsReply = compact, true
	if _, err := schema.CompileAnswer(s.Schema); err != nil {
		return fmt.Errorf("the schema %w", err)
	}
	return nil
}

func (s *sealing) giveSchema(context.Context) error {
	if s.Schema != nil {
		s.prompt.Content += "\n\nA program reads your final answer. It must be JSON alone, with no other words, and fit this JSON Schema:\n" + string(s.Schema)
	}
	return nil
}

// digestKey ties the idempotency key to its origin, text and files. Under that
// digest only a true retry is found, by a later run too, and no text is stored.
func (s *sealing) digestKey(ctx context.Context) error {
	if s.IdempotencyKey == "" {
		return nil
	}
	text := s.Text
	for _, file := range s.files {
		if file.Path != "" { // a format may name a file in the text, and a retry's file has another path
			text = strings.ReplaceAll(text, filepath.Base(file.Path), "")
		}
	}
	digest := sha256.New()
	for _, part := range []string{s.IdempotencyKey, s.sender.Origin, text + string(s.Schema)} {
		fmt.Fprintf(digest, "%d:", len(part))
		_, _ = io.WriteString(digest, part) // a hash takes all
	}
	for _, file := range s.files {
		if ctx.Err() != nil {
			return notDelivered(ctx, ctx.Err())
		}
		sum, err := file.Digest()
		if err != nil {
			return err
		}
		digest.Write(sum)
	}
	s.keyDigest = hex.EncodeToString(digest.Sum(nil)[:16])
	return nil
}

func (s *sealing) commitFiles(ctx context.Context) error {
	for _, file := range s.files {
		err := file.Commit(ctx)
		if ctx.Err() != nil {
			return notDelivered(ctx, ctx.Err())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sealing) compose(context.Context) error {
	id := ids.New()
	meta := make(map[string]string, len(s.Meta)+3)
	maps.Copy(meta, s.Meta)
	meta["kind"], meta["prompt_id"] = "prompt", id
	if s.ExpectsReply {
		meta["reply"] = "expected"
	}
	if s.sender.IsPage() {
		meta["page_origin"] = s.sender.Origin
	}
	if address, found := meta["page_url"]; found {
		meta["page_url"] = mask.Addresses().Line(address)
	}
	for i, file := range s.files {
		addFileMeta(meta, i, file)
	}
	s.prompt = domain.Prompt{ID: id, Content: s.Text, Meta: meta}
	if strings.TrimSpace(s.Text) == "" {
		s.prompt.Content = cmp.Or(spokenText(s.files), s.Text, listFiles(s.files))
	}
	return nil
}

// describeForHistory makes the prompt's history entry. It runs before fit, which may shorten the text.
func (s *sealing) describeForHistory(context.Context) error {
	s.entry = domain.HistoryEntry{
		ID: s.prompt.ID, Text: units.Head(s.prompt.Content, keptTextBytes), Truncated: len(s.prompt.Content) > keptTextBytes,
		ExpectsReply: s.ExpectsReply, Schema: string(s.Schema), Instance: s.dispatcher.Instance, Sender: s.sender.Kind(), Origin: s.sender.Origin,
		PageTitle: units.Head(s.Meta["page_title"], keptPageBytes), PageURL: units.Head(s.prompt.Meta["page_url"], keptPageBytes),
	}
	for _, file := range s.files {
		s.entry.Files = append(s.entry.Files, domain.StoredFile{Name: file.Label(), Type: file.Type, Path: file.Path, Original: file.Original, Transcript: file.shortTranscript})
		s.entry.Made = append(s.entry.Made, file.Derived...)
	}
	return nil
}

// fit stores as files whatever the model cannot be handed in one piece.
func (s *sealing) fit(ctx context.Context) error {
	if !s.dispatcher.isInbox() {
		if len(s.prompt.Content) > maxInlineBytes {
			return s.storeText(ctx, pushExcerptBytes)
		}
		return nil
	}
	if fitsInbox(s.prompt) {
		return nil
	}
	if len(s.prompt.Content) > 2*inboxExcerptBytes {
		if err := s.storeText(ctx, inboxExcerptBytes); err != nil {
			return err
		}
	}
	if fitsInbox(s.prompt) {
		return nil
	}
	return s.storeMeta(ctx)
}

func (s *sealing) parcel() ledger.Parcel {
	parcel := ledger.Parcel{Prompt: s.prompt, Bytes: len(s.prompt.Content), Now: s.Now, Tab: domain.NewTab(s.sender.Origin, s.TabID)}
	if s.dispatcher.History != nil {
		parcel.KeyDigest = s.keyDigest
	}
	for key, value := range s.prompt.Meta {
		parcel.Bytes += len(key) + len(value)
	}
	if s.dispatcher.isInbox() {
		parcel.Bytes = fetchBytes(s.prompt)
	}
	return parcel
}

// fetchBytes is a prompt's share of the JSON array that a fetch returns.
func fetchBytes(prompt domain.Prompt) int { return len(encodeJSON(prompt)) + len("[]") }

func fitsInbox(prompt domain.Prompt) bool {
	return len(prompt.Content) < ledger.MaxFetchBytes && fetchBytes(prompt) <= ledger.MaxFetchBytes
}

func encodeJSON(text any) []byte {
	encoded, _ := json.Marshal(text, jsontext.AllowInvalidUTF8(true)) // strings always encode
	return encoded
}

func (s *sealing) storeText(ctx context.Context, excerpt int) error {
	text := s.prompt.Content
	file, err := s.storeFile(ctx, "prompt.txt", "text/plain", text)
	if err != nil {
		return err
	}
	addFileMeta(s.prompt.Meta, len(s.files)-1, file)
	start, end := units.Head(text, excerpt), units.Tail(text, excerpt)
	s.prompt.Content = fmt.Sprintf("%s\n[… %d bytes are left out here. The whole text is in %s …]\n%s", start, len(text)-len(start)-len(end), file.Path, end)
	return nil
}

func (s *sealing) storeMeta(ctx context.Context) error {
	file, err := s.storeFile(ctx, "meta.json", "application/json", string(encodeJSON(s.prompt.Meta)))
	if err != nil {
		return err
	}
	maps.DeleteFunc(s.prompt.Meta, func(key, _ string) bool {
		return !slices.Contains([]string{"kind", "prompt_id", "reply", "page_origin"}, key)
	})
	addFileMeta(s.prompt.Meta, 0, file)
	s.prompt.Content += fmt.Sprintf("\n[This prompt's meta, with any attachments, is in %s]", file.Path)
	return nil
}

func (s *sealing) storeFile(ctx context.Context, name, mediaType, content string) (*Attachment, error) {
	created, err := media.Create(s.dispatcher.Store, name, mediaType)
	if err != nil {
		return nil, err
	}
	file := &Attachment{File: created}
	s.files = append(s.files, file)
	// A reader without WriteTo is copied in pieces, not duplicated whole.
	if _, err := io.Copy(file, struct{ io.Reader }{strings.NewReader(content)}); err != nil {
		return nil, err
	}
	err = file.Commit(ctx)
	s.entry.Made = append(s.entry.Made, file.Path)
	return file, err
}
