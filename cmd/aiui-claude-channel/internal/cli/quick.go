package cli

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

type quick struct {
	message, tag     string
	attach           []string
	ws, wait, asJSON bool
	timeout          time.Duration
}

// quickResult is what --json prints, on success and on failure.
type quickResult struct {
	OK     bool          `json:"ok"`
	ID     string        `json:"id,omitzero"`
	Status domain.Status `json:"status,omitzero"`
	Reply  string        `json:"reply,omitzero"`
	Error  string        `json:"error,omitzero"`
	Tag    string        `json:"tag,omitzero"`
	Port   int           `json:"port,omitzero"`
}

func quickCommand() *cobra.Command {
	var q quick
	command := &cobra.Command{
		Use:   "quick",
		Short: "Send one prompt",
		Long:  "Send one prompt. Its text is --message, or else all of stdin, or else a line that you type.",
		Example: `  aiui-claude-channel quick -m "Run the tests"
  go test ./... 2>&1 | aiui-claude-channel quick
  aiui-claude-channel quick --wait --attach shot.png -m "Why is this misaligned?"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not a flag; give the text as -m \"TEXT\"", args[0])
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			var result quickResult
			err := q.run(command, &result)
			if result.OK = err == nil; err != nil {
				result.Error = err.Error()
			}
			switch {
			case q.asJSON:
				return errors.Join(err, printJSON(result))
			case err == nil && q.wait:
				return printLine(result.Reply)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVarP(&q.message, "message", "m", "", "the prompt's `text`, or - for stdin")
	flags.StringArrayVar(&q.attach, "attach", nil, "attach a `file`, or - for stdin; repeatable")
	flags.BoolVar(&q.wait, "wait", false, "wait for the model's answer, and print it")
	flags.DurationVar(&q.timeout, "timeout", 10*time.Minute, "how long --wait waits")
	flags.BoolVar(&q.ws, "ws", false, "send over the websocket instead of POST /prompt")
	flags.BoolVar(&q.asJSON, "json", false, "print the outcome as JSON")
	addTagFlag(command, &q.tag)
	return command
}

func (q *quick) run(command *cobra.Command, result *quickResult) error {
	ctx := command.Context()
	if q.timeout <= 0 {
		return usageError{errors.New("--timeout must be above zero")}
	}
	upload, err := openUpload(q.attach)
	if err != nil {
		return err
	}
	defer upload.close()
	text, err := promptText(q.message, command.Flags().Changed("message"), upload)
	if err != nil {
		return err
	}
	server, err := chooseServer(ctx, q.tag)
	if err != nil {
		return err
	}
	result.Tag, result.Port = server.Tag, server.Port
	channel := client.New(discover.URL(server))

	send := channel.Send
	if q.ws {
		send = func(ctx context.Context, prompt client.Prompt) (string, error) {
			return sendOverSocket(ctx, channel, prompt)
		}
	}
	result.ID, err = upload.send(ctx, client.Prompt{Text: text, ExpectsReply: q.wait}, send)
	if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Pending {
		result.ID, result.Status = refusal.PromptID, domain.StatusPending
	}
	if err != nil {
		return fmt.Errorf("sending to %s: %w", describe(server), err)
	}
	result.Status = domain.StatusWritten
	say("prompt %s written to %s", result.ID, describe(server))
	if !q.wait {
		return nil
	}

	// The client asks the server to give up a little before the deadline.
	ctx, cancel := context.WithTimeout(ctx, q.timeout+min(q.timeout/3, time.Second))
	defer cancel()
	result.Reply, err = channel.Wait(ctx, result.ID, func(update domain.Update) {
		switch {
		case update.Kind == domain.UpdateReply:
			say("… %s", update.Text)
		case update.Status == domain.StatusSeen:
			say("seen by the model")
		}
		if update.Status != "" {
			result.Status = update.Status
		}
	})
	return err
}

func sendOverSocket(ctx context.Context, channel *client.Client, prompt client.Prompt) (string, error) {
	const chunkBytes = 1 << 20
	format, payload := "text-concat", func(text string) any { return map[string]string{"text": text} }
	if len(prompt.Files) > 0 {
		format, payload = "attachments", func(text string) any { return []byte(text) }
	}
	stream, err := channel.Connect(ctx, client.StreamOptions{Format: format, ExpectsReplies: prompt.ExpectsReply})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	thread := stream.OpenThread("")
	for _, file := range prompt.Files {
		if err := thread.Attach(ctx, file); err != nil {
			return "", err
		}
	}
	text := prompt.Text
	for len(text) > chunkBytes {
		end := chunkBytes
		for !utf8.RuneStart(text[end]) {
			end--
		}
		if _, err := thread.Send(ctx, payload(text[:end])); err != nil {
			return "", err
		}
		text = text[end:]
	}
	ack, err := thread.Finish(ctx, payload(text))
	return ack.PromptID, err
}
