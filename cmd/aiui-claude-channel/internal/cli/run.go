package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/run"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/signals"
)

type runFlags struct {
	sendFlags
	masking        maskFlag
	wait           bool
	timeout        time.Duration
	attempts       int
	commandTimeout time.Duration
}

func runCommand() *cobra.Command {
	var r runFlags
	command := &cobra.Command{
		Use:   "run [flags] INSTRUCTION -- COMMAND [ARGS...]",
		Short: "Run a command, and send its output if it fails",
		Long: "Run a command with no shell, passing its input, output, signals and exit code through. Only if it fails\n" +
			"does this project's session get the instruction, with the command, its code and its output as data,\n" +
			"and with secrets masked.",
		Example: `  aiui-claude-channel run "Fix the failing test." -- go test ./...
  aiui-claude-channel run --attempts 5 --command-timeout 2m "Make the tests pass." -- npm test`,
		Args: func(command *cobra.Command, args []string) error {
			dash := command.ArgsLenAtDash()
			if dash < 0 || dash == len(args) {
				return errors.New("give the instruction, then --, then the command")
			}
			return oneInstruction(command, args[:dash])
		},
		RunE: r.run,
	}
	flags := command.Flags()
	flags.BoolVar(&r.wait, "wait", false, "wait for the model's answer, and print it on stderr")
	flags.DurationVar(&r.timeout, "timeout", 10*time.Minute, "how long to wait for each answer")
	flags.IntVar(&r.attempts, "attempts", 0, fmt.Sprintf("run again after each answer until it passes, with at most this `number` of prompts, up to %d", run.MaxAttempts))
	flags.DurationVar(&r.commandTimeout, "command-timeout", 0, "end the command and its children after this long, send its output, and exit 124")
	r.masking.addTo(command)
	r.addTo(command)
	return command
}

func (r *runFlags) run(command *cobra.Command, args []string) error {
	err := r.check(command.Flags().Changed)
	if err != nil {
		return usageError{err}
	}
	to, err := r.projectSession()
	if err != nil {
		return err
	}
	dir, _ := workingDir() // the prompt can do without it
	request := run.Request{
		Destination: to, Instruction: args[0], Command: args[1:], Dir: dir,
		Attempts: r.attempts, CommandTimeout: r.commandTimeout, Masker: r.masking.applyTo(to), Process: process,
	}
	if r.waits() {
		request.Wait = r.timeout
	}
	signals.SurviveBrokenPipe()
	return exitCode(request.Run(command.Context()))
}

func (r *runFlags) waits() bool { return r.wait || r.attempts > 0 }

// check refuses flags that cannot work, before the command runs.
func (r *runFlags) check(given func(flag string) bool) error {
	switch {
	case given("attempts") && (r.attempts < 1 || r.attempts > run.MaxAttempts):
		return fmt.Errorf("--attempts must be from 1 to %d", run.MaxAttempts)
	case r.timeout <= 0:
		return errors.New("--timeout must be above zero")
	case given("timeout") && !r.waits():
		return errors.New("--timeout bounds the wait for an answer, so it needs --wait or --attempts; --command-timeout bounds the command")
	case given("command-timeout") && r.commandTimeout <= 0:
		return errors.New("--command-timeout must be above zero")
	}
	return nil
}

// passOnCommand is what run leaves behind for the output of a background process.
func passOnCommand() *cobra.Command {
	return &cobra.Command{Use: run.PassOnCommand, Hidden: true, Run: func(*cobra.Command, []string) { run.PassOn(os.Stdout) }}
}
