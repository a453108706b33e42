// Package run runs a command, and sends its output to a session if it fails.
package run

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/quick"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
)

// MaxAttempts bounds what a loop can cost, since each prompt is a model turn.
const MaxAttempts = 20

// The exit codes that timeout(1) gives to a command that it ended, and shells to one that did not start.
const (
	exitTimedOut  = 124
	exitCannotRun = 126
	exitNotFound  = 127
)

// Request is one use of the command.
type Request struct {
	programs.Process
	Destination *destination.Destination
	Instruction string
	// Command is the program and its arguments.
	Command []string
	// Dir is the working directory, for the prompt to name.
	Dir string
	// Wait is how long to wait for each answer. Zero asks for none.
	Wait time.Duration
	// Attempts is how many answers may each be followed by another run. It needs a Wait.
	Attempts int
	// CommandTimeout is how long each run may take. Zero is no limit.
	CommandTimeout time.Duration
	Masker         *mask.Masker
}

// Run returns the exit code of the command's last run, whatever becomes of the prompts.
func (r *Request) Run(ctx context.Context) int {
	rewindInput := r.markInput()
	var earlier outcome
	var answered *answeredPrompt
	for attempt := 1; ; attempt++ {
		ended, failed := r.runOnce()
		if !failed {
			return ended.code
		}
		if r.Attempts > 0 && attempt > r.Attempts {
			r.Say("the command still fails after attempt %d of %[1]d, so nothing more is sent", r.Attempts)
			return ended.code
		}
		if answered != nil && ended.repeats(earlier) && answered.usedNoTool(ctx, r.Wait) {
			r.Say("Claude used no tool for attempt %d, and the command fails as it did, so nothing more is sent", attempt-1)
			return ended.code
		}
		earlier, answered = ended, r.report(ctx, ended, attempt)
		if answered == nil || r.Attempts == 0 {
			return ended.code
		}
		r.Say("running the command again, after attempt %d of %d", attempt, r.Attempts)
		rewindInput()
	}
}

// markInput returns a function that gives the next run the same stdin as the first, or warns that it cannot.
func (r *Request) markInput() (rewind func()) {
	start, seekErr := os.Stdin.Seek(0, io.SeekCurrent)
	return func() {
		info, err := os.Stdin.Stat()
		switch {
		case err != nil || info.Mode()&fs.ModeCharDevice != 0: // a terminal, or nothing
		case seekErr == nil && info.Mode().IsRegular():
			_, _ = os.Stdin.Seek(start, io.SeekStart) // it has just worked
		default:
			r.Say("warning: stdin is a pipe, so this run does not get what an earlier one read from it")
		}
	}
}

// runOnce runs the command, and reports whether it failed in a way that is worth a prompt.
func (r *Request) runOnce() (ended outcome, failed bool) {
	ended, err := r.execute()
	if err != nil {
		return outcome{code: r.explainNoStart(err)}, false
	}
	if ended.timedOut {
		r.Say("the command was ended after %v", r.CommandTimeout)
	}
	if ended.writeErr != nil {
		r.Say("warning: the command's output was not all passed on: %v", ended.writeErr)
		if ended.code == 0 {
			return outcome{code: 1}, false // on its own, the command would have met that error itself
		}
	}
	return ended, ended.code != 0 && !ended.interrupted
}

func (r *Request) explainNoStart(err error) (exitCode int) {
	r.Say("the command did not start, and nothing was sent: %v", err)
	if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist) {
		return exitCannotRun
	}
	if strings.Contains(r.Command[0], " ") {
		r.Say("No shell reads the command. Leave out its quotes, or name a shell, as in: -- sh -c 'make | tail'")
	}
	return exitNotFound
}

// report sends a failure and, if an answer is wanted, prints it. It returns nil unless the final one came.
func (r *Request) report(ctx context.Context, ended outcome, attempt int) *answeredPrompt {
	session, err := r.Destination.Connect(ctx)
	var id string
	if err == nil {
		id, err = r.send(ctx, session, ended, attempt)
	}
	pendingID, pending := destination.Pending(err)
	switch {
	case pending:
		r.Say("warning: %v", err)
		id = pendingID
	case errors.Is(err, client.ErrOutcomeUnknown):
		r.Say("warning: %v", err)
		return nil
	case err != nil:
		r.Say("warning: the failure was not sent: %v", err)
		return nil
	default:
		receipt, err := session.Arrival(ctx, id, r.Wait == 0)
		if err != nil {
			r.Say("warning: %v", err)
			return nil
		}
		r.Say("prompt %s %s", id, session.Describe(receipt))
	}
	if r.Wait == 0 || !r.printAnswer(ctx, session, id) {
		return nil
	}
	return &answeredPrompt{session.Client, id}
}

func (r *Request) send(ctx context.Context, session *destination.Session, ended outcome, attempt int) (promptID string, err error) {
	prompt, masked := r.prompt(ended, attempt, true)
	if masked > 0 {
		r.Say("%s", output.Masked(masked))
	}
	promptID, err = session.Send(ctx, prompt)
	// These are the refusals for a full or read-only disk, and for the quota of attachments.
	if status := destination.StatusOf(err); len(prompt.Files) == 0 || status != http.StatusInsufficientStorage && status != http.StatusRequestEntityTooLarge {
		return promptID, err
	}
	r.Say("warning: only the start and the end of the output are sent, since it cannot be attached: %v", err)
	prompt, _ = r.prompt(ended, attempt, false)
	return session.Send(ctx, prompt)
}

func (r *Request) printAnswer(ctx context.Context, session *destination.Session, promptID string) (final bool) {
	waiting := quick.Request{Process: r.Process, Wait: r.Wait}
	result := quick.Result{ID: promptID}
	err := waiting.Await(ctx, session.Client, &result)
	if err != nil {
		r.Say("warning: no answer came: %v", err)
		return false
	}
	r.Say("%s", result.Reply)
	return !result.Provisional
}
