package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/quick"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

type quickFlags struct {
	sendFlags
	masking        maskFlag
	message        string
	attach         []string
	files          []string
	schema         string
	quiet          bool
	idempotencyKey string
	ws, now        bool
	wait           bool
	timeout        time.Duration
	asJSON         bool
}

// quickOutcome is what --json prints, on success and on failure.
type quickOutcome struct {
	OK bool `json:"ok"`
	quick.Result
	Error string `json:"error,omitzero"`
}

func quickCommand() *cobra.Command {
	var q quickFlags
	command := &cobra.Command{
		Use:   "quick [INSTRUCTION]",
		Short: "Send one prompt",
		Long: "Send one prompt. An INSTRUCTION goes together with piped stdin, which is marked as data.\n" +
			"Without one, the text is --message, or else all of stdin, or else a line that you type.\n" +
			"Secrets are masked in the text from stdin.",
		Example: `  aiui-claude-channel quick -m "Run the tests"
  go test ./... 2>&1 | aiui-claude-channel quick "Fix the failing test."
  aiui-claude-channel quick --wait --attach shot.png -m "Why is this misaligned?"`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneInstruction(command, args)
		},
		RunE: q.run,
	}
	flags := command.Flags()
	flags.StringVarP(&q.message, "message", "m", "", "the prompt's whole `text`, or - for stdin")
	flags.StringArrayVar(&q.attach, "attach", nil, "attach a copy of a `file`, or - for stdin; repeatable")
	flags.StringArrayVar(&q.files, "file", nil, "name a file of the project and quote its lines, as `PATH[:FROM[-TO]]`; repeatable")
	flags.StringVar(&q.schema, "schema", "", "the answer is JSON that fits the JSON Schema in this `file`")
	flags.BoolVar(&q.quiet, "quiet", false, "print nothing but the answer, errors, and that something was masked")
	flags.StringVar(&q.idempotencyKey, "idempotency-key", "", "a repeat with this `key` sends nothing")
	flags.BoolVar(&q.wait, "wait", false, "wait for the model's answer, and print it")
	flags.DurationVar(&q.timeout, "timeout", 10*time.Minute, "how long --wait waits")
	flags.BoolVar(&q.now, "now", false, "join the running turn, and do not wait for one of its own")
	flags.BoolVar(&q.ws, "ws", false, "send over the websocket instead of POST /prompt")
	flags.BoolVar(&q.asJSON, "json", false, "print the outcome as JSON")
	q.masking.addTo(command)
	q.addTo(command)
	return command
}

func (q *quickFlags) run(command *cobra.Command, args []string) error {
	request, err := q.request(command, args)
	var result quickOutcome
	if err == nil {
		result.Result, err = request.Run(command.Context())
	}
	result.OK = err == nil
	if err != nil {
		result.Error = err.Error()
	}
	switch {
	case q.asJSON:
		return errors.Join(err, printJSON(result))
	case err == nil && q.wait:
		return printLine(result.Reply)
	}
	return err
}

func (q *quickFlags) request(command *cobra.Command, args []string) (*quick.Request, error) {
	request := &quick.Request{Attach: q.attach, IdempotencyKey: q.idempotencyKey, OverSocket: q.ws, Now: q.now, Process: process}
	request.Sources, request.Schema, request.Quiet = q.files, q.schema, q.quiet
	if len(args) > 0 {
		request.Instruction = args[0]
	}
	if command.Flags().Changed("message") {
		request.Message = &q.message
	}
	if q.wait {
		request.Wait = q.timeout
	}
	err := q.check(request)
	if err != nil {
		return nil, usageError{err}
	}
	request.Masker = q.masking.masker()
	request.Destination, err = q.anySession()
	if err == nil && q.quiet {
		request.Destination.Warn = func(string, ...any) {}
	}
	return request, err
}

// check refuses flags that cannot work, before anything is read.
func (q *quickFlags) check(request *quick.Request) error {
	stdinAt := slices.Index(q.attach, quick.Stdin)
	switch {
	case q.timeout <= 0:
		return errors.New("--timeout must be above zero")
	case request.Instruction != "" && request.Message != nil:
		return fmt.Errorf("both -m and %q give the text; use one, and put it in quotes", request.Instruction)
	case stdinAt >= 0 && q.message == quick.Stdin:
		return errors.New("stdin cannot be both the message and an attachment")
	case stdinAt >= 0 && slices.Contains(q.attach[stdinAt+1:], quick.Stdin):
		return errors.New("stdin can be attached only once")
	case q.ws && len(q.meta) > 0:
		return errors.New("the websocket carries no --meta; leave out --ws")
	case strings.ContainsFunc(q.idempotencyKey, unicode.IsControl):
		return errors.New("--idempotency-key cannot have a line break or another control character")
	}
	return domain.Submission{IdempotencyKey: q.idempotencyKey}.Check()
}
