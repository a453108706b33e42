package destination

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/keyfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// TextTimeout is how long a server may be silent. It gives the host 5 s, and then answers.
	TextTimeout = 10 * time.Second
	// uploadTimeout is longer, since the server may first have a huge image to scale.
	uploadTimeout = time.Minute
	// longestRecordingWait is just over the most that a server takes for a prompt's recordings.
	longestRecordingWait = 11 * time.Minute
)

// Session is a server that was running a moment ago.
type Session struct {
	Client *client.Client
	// Name says which server it is, for messages.
	Name string
	domain.ServerInfo
	URL string

	isByURL bool

	meta map[string]string
	// uploadTimeout, if set, replaces the usual one.
	uploadTimeout time.Duration
}

// Approver returns a client with the approving key. For a server that is known by its address, AIUI_KEY must be that key.
func (s *Session) Approver() (*client.Client, error) {
	if s.isByURL {
		return s.Client, nil
	}
	key, err := keyfile.Read(keyfile.Approve)
	if err != nil {
		return nil, fmt.Errorf("%w; restart the server if the key was deleted", err)
	}
	return ClientWith(s.ServerInfo, key), nil
}

// Send delivers a prompt with the destination's meta, and gives up on a server
// that stays silent. Its errors wrap those of [client.Client.Send].
func (s *Session) Send(ctx context.Context, prompt client.Prompt) (promptID string, err error) {
	meta := map[string]string{}
	maps.Copy(meta, prompt.Meta)
	maps.Copy(meta, s.meta)
	prompt.Meta = meta
	return s.sendWithTimeout(ctx, prompt, s.Client.Send)
}

// SendOverSocket is like [Session.Send], but uses the websocket, which carries no meta.
func (s *Session) SendOverSocket(ctx context.Context, prompt client.Prompt) (promptID string, err error) {
	return s.sendWithTimeout(ctx, prompt, s.stream)
}

// Pending returns the id of a prompt that failed with err but is partly written.
// The host gets the rest when it reads again, so it must not be sent anew.
func Pending(err error) (promptID string, pending bool) {
	refusal, refused := errors.AsType[*client.Refusal](err)
	if !refused || !refusal.Pending {
		return "", false
	}
	return refusal.PromptID, true
}

func (s *Session) sendWithTimeout(ctx context.Context, prompt client.Prompt, send func(context.Context, client.Prompt) (string, error)) (string, error) {
	timeout := TextTimeout
	if len(prompt.Files) > 0 {
		timeout = cmp.Or(s.uploadTimeout, uploadTimeout)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errSilent := fmt.Errorf("the server did not respond for %v", timeout)
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	go func() {
		for waited := timeout; ; waited += timeout {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
			}
			if len(prompt.Files) == 0 || waited >= longestRecordingWait || !s.mayBeTranscribing(ctx) {
				cancel(errSilent)
			}
			timer.Reset(timeout)
		}
	}()
	prompt.Files = slices.Clone(prompt.Files)
	for i, file := range prompt.Files {
		prompt.Files[i].Content = untimedReader{file.Content, timer, timeout}
	}

	id, err := send(ctx, prompt)
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errSilent) {
		err = fmt.Errorf("%w: %w", errSilent, err)
	}
	if err != nil {
		return id, fmt.Errorf("sending to %s: %w", s.Name, err)
	}
	return id, nil
}

func (s *Session) mayBeTranscribing(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, TextTimeout)
	defer cancel()
	health, err := s.Client.Health(ctx)
	return err == nil && health.Transcribe
}

// untimedReader stops a timer for each read and then restarts it, since a slow pipe is not the server's silence.
type untimedReader struct {
	source  io.Reader
	timer   *time.Timer
	timeout time.Duration
}

func (r untimedReader) Read(into []byte) (int, error) {
	r.timer.Stop()
	defer r.timer.Reset(r.timeout)
	return r.source.Read(into)
}

func (s *Session) stream(ctx context.Context, prompt client.Prompt) (string, error) {
	const chunkBytes = 1 << 20
	format := "text-concat"
	payload := func(text string) any { return map[string]string{"text": text} }
	if len(prompt.Files) > 0 {
		format = "attachments"
		payload = func(text string) any { return []byte(text) }
	}
	stream, err := s.Client.Connect(ctx, client.StreamOptions{Format: format, ExpectsReplies: prompt.ExpectsReply})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	thread := stream.OpenThread("")
	thread.IdempotencyKey, thread.Now, thread.Schema = prompt.IdempotencyKey, prompt.Now, prompt.Schema
	for _, file := range prompt.Files {
		err = thread.Attach(ctx, file)
		if err != nil {
			return "", err
		}
	}
	text := prompt.Text
	for len(text) > chunkBytes {
		chunk := units.Head(text, chunkBytes)
		_, err = thread.Send(ctx, payload(chunk))
		if err != nil {
			return "", err
		}
		text = text[len(chunk):]
	}
	ack, err := thread.Finish(ctx, payload(text))
	return ack.PromptID, err
}
