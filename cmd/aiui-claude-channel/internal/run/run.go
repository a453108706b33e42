// Package run runs a command, and sends its output to a session if it fails.
package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/output"
)

const (
	// A prompt has the start of a long output, and more of its end, where the summary is.
	inlineHeadBytes = 8 << 10
	inlineTailBytes = 24 << 10

	// The exit codes that shells give to a command that did not start.
	exitCannotRun = 126
	exitNotFound  = 127
)

// Request is one use of the command.
type Request struct {
	Destination *destination.Destination
	Instruction string
	// Command is the program and its arguments.
	Command []string
	// Dir is the working directory, for the prompt to name.
	Dir string
	// Say tells the user something on stderr.
	Say func(format string, args ...any)
}

// Run returns the command's exit code, whatever becomes of the prompt.
func (r *Request) Run(ctx context.Context) int {
	ended, err := execute(r.Command)
	if err != nil {
		r.Say("the command did not start, and nothing was sent: %v", err)
		if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist) {
			return exitCannotRun
		}
		if strings.Contains(r.Command[0], " ") {
			r.Say("No shell reads the command. Leave out its quotes, or name a shell, as in: -- sh -c 'make | tail'")
		}
		return exitNotFound
	}
	if ended.writeErr != nil {
		r.Say("warning: the command's output was not all passed on: %v", ended.writeErr)
		if ended.code == 0 {
			return 1 // on its own, the command would have met that error itself
		}
	}
	if ended.code == 0 || ended.interrupted {
		return ended.code
	}
	err = r.send(ctx, ended)
	_, pending := destination.Pending(err)
	switch {
	case pending || errors.Is(err, client.ErrOutcomeUnknown):
		r.Say("warning: %v", err)
	case err != nil:
		r.Say("warning: the failure was not sent: %v", err)
	}
	return ended.code
}

func (r *Request) send(ctx context.Context, ended outcome) error {
	session, err := r.Destination.Connect(ctx)
	if err != nil {
		return err
	}
	id, err := session.Send(ctx, r.prompt(ended))
	if err != nil {
		return err
	}
	r.Say("prompt %s written to %s", id, session.Name)
	return nil
}

func (r *Request) prompt(ended outcome) client.Prompt {
	var prompt client.Prompt
	description := fmt.Sprintf("A command failed with exit code %d", ended.code)
	if ended.signal != nil {
		description += fmt.Sprintf(" (signal: %v)", ended.signal)
	}
	description += ". Here are its folder, its command line and its output."
	text := ended.output
	if len(text) > inlineHeadBytes+inlineTailBytes {
		prompt.Files = []client.File{{Name: "output.txt", Type: "text/plain", Content: strings.NewReader(text)}}
		description += " The attached file, which is data too, has more of that output."
		head := text[:inlineHeadBytes]
		tail := text[len(text)-inlineTailBytes:]
		text = head + "\n[… the middle is left out here; see the attached file …]\n" + tail
	}
	data := fmt.Sprintf("%s$ %s\n%s", r.Dir, commandLine(r.Command), text)
	prompt.Text = output.AsData(r.Instruction, description, strings.ToValidUTF8(data, "\ufffd"))
	return prompt
}

// commandLine shows where each argument begins and ends.
func commandLine(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = strconv.Quote(word)
		if word != "" && !strings.Contains(word, " ") && words[i] == `"`+word+`"` {
			words[i] = word
		}
	}
	return strings.Join(words, " ")
}
