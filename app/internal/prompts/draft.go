package prompts

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxTextBytes = 32 << 20
	maxFiles     = 100
	// stallDelay is how long a prompt waits before its sender is watched for leaving. A client that
	// closes right after it has sent would otherwise lose its prompts to the briefest wait.
	stallDelay = 20 * time.Millisecond
)

var errTextTooLong = fmt.Errorf("%w: one prompt's text may be %s", domain.ErrLimit, units.Bytes(maxTextBytes))

// Source is where a draft comes from.
type Source struct {
	Sender domain.Sender
	// Context ends when the sender gives up.
	Context context.Context
	// Log names the sender's connection and format.
	Log      *zap.Logger
	ThreadID string
	// Stalled, if set, is called on a goroutine of its own when sealing or sending
	// takes more than a moment. A transport can then look out for the sender leaving.
	Stalled func()
	// Subscription, if set, gets the updates of a prompt that expects a reply.
	Subscription  *Subscription
	WantsActivity bool
	WantsSteps    bool
}

// watchForStall calls Stalled unless done is called soon.
func (s Source) watchForStall() (done func() bool) {
	if s.Stalled == nil {
		return func() bool { return false }
	}
	return time.AfterFunc(stallDelay, s.Stalled).Stop
}

// draft implements [domain.Draft].
type draft struct {
	dispatcher *Dispatcher
	source     Source

	written  bytes.Buffer
	reserved int // of the budget for unfinished text
	files    []*Attachment
	delivery delivery // set by Seal
}

// NewDraft begins a prompt. The caller must discard it in the end, sent or not.
func (d *Dispatcher) NewDraft(source Source) domain.Draft {
	return &draft{dispatcher: d, source: source}
}

func (d *draft) Write(text []byte) (int, error) {
	if d.written.Len()+len(text) > maxTextBytes {
		return 0, errTextTooLong
	}
	if err := d.dispatcher.textBudget.Reserve(len(text)); err != nil {
		return 0, err
	}
	d.reserved += len(text)
	return d.written.Write(text)
}

func (d *draft) Attach(name, mediaType string) (io.Writer, error) {
	if len(d.files) == maxFiles {
		return nil, fmt.Errorf("%w: a prompt may have %d files", domain.ErrLimit, maxFiles)
	}
	file, err := media.Create(d.dispatcher.Store, name, mediaType)
	if err != nil {
		return nil, err
	}
	attachment := &Attachment{File: file, draft: d}
	d.files = append(d.files, attachment)
	return attachment, nil
}

func (d *draft) Seal(submission domain.Submission) error {
	if d.written.Len()+len(submission.Text) > maxTextBytes {
		return errTextTooLong
	}
	if d.written.Len() > 0 {
		submission.Text = string(append(d.written.Bytes(), submission.Text...))
	}
	if len(d.files) > 0 {
		defer d.source.watchForStall()()
	}
	s := &sealing{Submission: submission, dispatcher: d.dispatcher, sender: d.source.Sender, files: slices.Clip(d.files)}
	if err := s.run(d.source.Context); err != nil {
		discard(s.files[len(d.files):]) // the draft stays as it was
		return err
	}
	d.files = s.files
	d.delivery = delivery{dispatcher: d.dispatcher, source: d.source, parcel: s.parcel(), entry: s.entry, key: s.IdempotencyKey, keyDigest: s.keyDigest}
	d.replaceText(len(s.prompt.Content))
	return nil
}

func (d *draft) Send() (string, error) { return d.delivery.send() }

func (d *draft) Queued() bool { return d.delivery.staysQueued }

func (d *draft) Discard() {
	d.replaceText(0)
	if !d.delivery.needsFiles {
		discard(d.files)
	} else if len(d.files) > 0 {
		d.dispatcher.change(func() { d.dispatcher.heldFiles[d.delivery.parcel.ID] = d.files })
	}
}

// replaceText frees the written text, and leaves size bytes on the budget in its place.
func (d *draft) replaceText(size int) {
	d.dispatcher.textBudget.Adjust(size - d.reserved)
	d.reserved, d.written = size, bytes.Buffer{}
}

func discard(files []*Attachment) {
	for _, file := range files {
		file.Discard()
	}
}
