// Package quick sends one prompt, and may wait for its answer.
package quick

import (
	"context"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

// Stdin stands for standard input, as a message or as an attachment.
const Stdin = "-"

// Request is one use of the command.
type Request struct {
	programs.Process
	Destination *destination.Destination
	// Instruction, if set, goes with piped stdin as its data.
	Instruction string
	// Message, if not nil, is the whole text, or [Stdin].
	Message *string
	// Attach has the paths of files, of which one may be [Stdin].
	Attach []string
	// Sources are files of the project, each as PATH[:FROM[-TO]], that the prompt is about.
	Sources []string
	// Schema, if set, is the path of a JSON Schema for the answer.
	Schema string
	// Quiet leaves out all on stderr but errors, and that something was masked.
	Quiet          bool
	IdempotencyKey string
	OverSocket     bool
	// Masker is for the text from stdin alone.
	Masker *mask.Masker
	// Now has the prompt join the running turn.
	Now bool
	// Wait is how long to wait for the answer. Zero asks for none.
	Wait time.Duration
}

// Result is how far a prompt got.
type Result struct {
	ID     string        `json:"id,omitzero"`
	Status domain.Status `json:"status,omitzero"`
	// Waiting says why the prompt has yet to be taken.
	Waiting string `json:"waiting,omitzero"`
	Reply   string `json:"reply,omitzero"`
	// Provisional means that Reply is only a progress note, since the wait ran out during background work.
	Provisional bool         `json:"provisional,omitzero"`
	Work        *domain.Work `json:"work,omitzero"`
	Tag         string       `json:"tag,omitzero"`
	Port        int          `json:"port,omitzero"`
}

// Run sends the prompt. The result says how far it got, after an error too.
func (r *Request) Run(ctx context.Context) (Result, error) {
	var result Result
	err := r.send(ctx, &result)
	return result, err
}

// note tells the user of progress.
func (r *Request) note(format string, args ...any) {
	if !r.Quiet {
		r.Say(format, args...)
	}
}

func (r *Request) send(ctx context.Context, result *Result) error {
	files, err := openFiles(r.Attach)
	if err != nil {
		return err
	}
	defer files.close()
	if r.Quiet {
		files.progress.End()
	}
	schema, err := readSchema(r.Schema)
	if err != nil {
		return err
	}
	var quotes strings.Builder
	for _, source := range r.Sources {
		quote, err := quoteSource(source)
		if err != nil {
			return err
		}
		quotes.WriteString("\n\n" + quote)
	}
	text, err := r.text(ctx)
	if err != nil {
		return err
	}
	session, err := r.Destination.Connect(ctx)
	if err != nil {
		return err
	}
	result.Tag = session.Tag
	result.Port = session.Port

	send := session.Send
	if r.OverSocket {
		send = session.SendOverSocket
	}
	id, err := send(ctx, client.Prompt{
		Text: text + quotes.String(), Files: files.attachments(), ExpectsReply: r.Wait > 0 || schema != nil, Schema: schema, IdempotencyKey: r.IdempotencyKey, Now: r.Now,
	})
	files.progress.End()
	pendingID, pending := destination.Pending(err)
	if pending {
		result.ID = pendingID
		result.Status = domain.StatusPending
	}
	if err != nil {
		return err
	}
	receipt, err := session.Arrival(ctx, id, r.Wait == 0)
	result.ID, result.Status, result.Waiting = id, receipt.Status, receipt.Waiting
	if err != nil {
		return err
	}
	r.note("prompt %s %s", id, session.Describe(receipt))
	if r.Wait == 0 {
		return nil
	}
	return r.Await(ctx, session.Client, result)
}
