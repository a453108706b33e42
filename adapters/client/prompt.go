package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Prompt is what [Client.Send] sends. It needs text or a file.
type Prompt struct {
	Text  string
	Files []File
	// Meta reaches the model as attributes of the prompt.
	Meta map[string]string
	// ExpectsReply asks the model for an answer, which [Client.Wait] returns.
	ExpectsReply bool
	// IdempotencyKey makes a repeat return the first prompt's id and send nothing.
	IdempotencyKey string
	// Now has the prompt join the running turn, and not wait for one of its own.
	Now bool
	// Schema, if set, is a JSON Schema that the answer must fit. The answer is then bare JSON. It implies ExpectsReply.
	Schema json.RawMessage
}

// File is an attachment, streamed from Content. Name is a label, and Type may be empty.
type File struct {
	Name    string
	Type    string
	Content io.Reader
}

// maxEncodedBytes is the longest text that goes as JSON. A form streams a longer one, with no copy of it.
const maxEncodedBytes = 1 << 20

// Send delivers a prompt to the host, or to the server's queue, and returns its id. An error
// is a *[Refusal], or wraps [ErrOutcomeUnknown], or means that nothing was sent.
func (c *Client) Send(ctx context.Context, prompt Prompt) (promptID string, err error) {
	if !utf8.ValidString(prompt.Text) {
		return "", errors.New("the text is not valid UTF-8")
	}
	if err := (domain.Submission{Meta: prompt.Meta, IdempotencyKey: prompt.IdempotencyKey, Schema: prompt.Schema}).Check(); err != nil {
		return "", err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if prompt.IdempotencyKey != "" {
		header.Set("Idempotency-Key", prompt.IdempotencyKey)
	}
	var body io.Reader
	if len(prompt.Files) == 0 && prompt.Schema == nil && len(prompt.Text) <= maxEncodedBytes {
		encoded, err := encode(map[string]any{"text": prompt.Text, "meta": prompt.Meta})
		if err != nil {
			return "", err
		}
		body = bytes.NewReader(encoded)
	} else {
		reader, writer := io.Pipe()
		defer reader.Close()
		form := multipart.NewWriter(writer)
		go func() { writer.CloseWithError(writeForm(form, prompt)) }()
		body = reader
		header.Set("Content-Type", form.FormDataContentType())
	}
	var answer struct {
		ID string `json:"id"`
	}
	err = c.call(ctx, http.MethodPost, fmt.Sprintf("/prompt?reply=%t&now=%t", prompt.ExpectsReply, prompt.Now), header, body, &answer)
	if err != nil && mayHaveArrived(err) {
		err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return answer.ID, err
}

// Ask sends a prompt and returns the model's answer. progress, if set, gets each status,
// note and change of activity on the way. Its first update has the prompt's id, for a later [Client.Wait].
func (c *Client) Ask(ctx context.Context, prompt Prompt, progress func(domain.Update)) (string, error) {
	prompt.ExpectsReply = true
	id, err := c.Send(ctx, prompt)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Pending {
		id, err = refusal.PromptID, nil
	}
	if err != nil {
		return "", err
	}
	return c.Wait(ctx, id, progress)
}

// Wait returns the final reply to a prompt, whichever process or run of the server
// sent it. It waits until just before ctx's deadline, or for 10 minutes. If no answer
// comes, it returns a *[Refusal] with the cause as soon as that is known.
//
// If the time runs out while the prompt's background work still runs, the progress
// note is the reply. progress then gets it once more, marked Provisional.
func (c *Client) Wait(ctx context.Context, promptID string, progress func(domain.Update)) (string, error) {
	return c.wait(ctx, promptID, "activity=true", progress)
}

// WaitWithSteps is like [Client.Wait], but progress also gets each step as it begins and ends, and
// any questions that Claude asks, which [Client.Answer] answers.
func (c *Client) WaitWithSteps(ctx context.Context, promptID string, progress func(domain.Update)) (string, error) {
	return c.wait(ctx, promptID, "activity=true&work=true", progress)
}

func (c *Client) wait(ctx context.Context, promptID, query string, progress func(domain.Update)) (string, error) {
	path := "/prompts/" + url.PathEscape(promptID) + "/updates?" + query
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		path += fmt.Sprintf("&timeoutMs=%d", max((left-min(left/4, time.Second)).Milliseconds(), 1))
	}
	body, err := c.request(ctx, http.MethodGet, path, nil, nil)
	if err != nil {
		return "", fmt.Errorf("waiting for the answer to %s: %w", promptID, err)
	}
	defer body.Close()
	lines := bufio.NewReader(body)
	for {
		var update domain.Update
		line, err := lines.ReadBytes('\n')
		if err == nil {
			err = domain.DecodeJSON(line, &update)
		}
		switch {
		case err != nil:
			return "", fmt.Errorf("the wait for the answer to %s was cut off: %w", promptID, err)
		case update.Kind == domain.UpdateUnanswered:
			return "", &Refusal{Message: update.Error, PromptID: promptID, Status: update.Status}
		case update.Final:
			if update.Provisional && progress != nil {
				progress(update)
			}
			return update.Text, nil
		case progress != nil:
			progress(update)
		}
	}
}

// fileError is a failure on the sender's own side, before the prompt was complete.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

func mayHaveArrived(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	_, incomplete := errors.AsType[fileError](err)
	network, _ := errors.AsType[*net.OpError](err)
	return !refused && !incomplete && (network == nil || network.Op != "dial")
}

func writeForm(form *multipart.Writer, prompt Prompt) error {
	meta, err := encode(prompt.Meta)
	if err != nil {
		return err
	}
	if err := form.WriteField("meta", string(meta)); err != nil {
		return err
	}
	if prompt.Schema != nil {
		if err := form.WriteField("schema", string(prompt.Schema)); err != nil {
			return err
		}
	}
	text, err := form.CreateFormField("text")
	if err != nil {
		return err
	}
	// The server drops a leading byte-order mark. Adding one protects a mark that is part of the text.
	// A reader without WriteTo is copied in pieces, not duplicated whole.
	if _, err := io.Copy(text, io.MultiReader(strings.NewReader("\ufeff"), struct{ io.Reader }{strings.NewReader(prompt.Text)})); err != nil {
		return err
	}
	for _, file := range prompt.Files {
		name := strings.ReplaceAll(url.QueryEscape(cmp.Or(file.Name, "file")), "+", "%20")
		header := textproto.MIMEHeader{"Content-Disposition": {`form-data; name="file"; filename*=utf-8''` + name}}
		if mediaType, _, err := mime.ParseMediaType(file.Type); err == nil {
			header.Set("Content-Type", mediaType)
		}
		part, err := form.CreatePart(header)
		if err != nil {
			return err
		}
		if _, err := io.Copy(part, file.Content); err != nil {
			return fileError{fmt.Errorf("sending %s: %w", file.Name, err)}
		}
	}
	return form.Close()
}
