package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/run"
)

func runCommand() *cobra.Command {
	var flags sendFlags
	command := &cobra.Command{
		Use:   "run [flags] INSTRUCTION -- COMMAND [ARGS...]",
		Short: "Run a command, and send its output if it fails",
		Long: "Run a command with no shell, passing its input, output, signals and exit code through. Only if it fails\n" +
			"does this project's session get the instruction, with the command, its code and its output as data.",
		Example: `  aiui-claude-channel run "Fix the failing test." -- go test ./...`,
		Args: func(command *cobra.Command, args []string) error {
			dash := command.ArgsLenAtDash()
			if dash < 0 || dash == len(args) {
				return errors.New("give the instruction, then --, then the command")
			}
			return oneInstruction(command, args[:dash])
		},
		RunE: func(command *cobra.Command, args []string) error {
			to, err := flags.projectSession()
			if err != nil {
				return err
			}
			dir, _ := workingDir() // the prompt can do without it
			request := run.Request{Destination: to, Instruction: args[0], Command: args[1:], Dir: dir, Say: say}
			return exitCode(request.Run(command.Context()))
		},
	}
	flags.addTo(command)
	return command
}
