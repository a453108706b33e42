// Package cli is the command line: one file for each command.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/signals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

const name = "aiui-claude-channel"

// usageError is a mistake on the command line that cobra cannot see.
type usageError struct{ error }

// errReported fails a command that has said why already.
var errReported = errors.New("reported")

// exitCode ends a command with a code of its own choosing, and no message.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprintf("exit code %d", int(code)) }

func newRoot(version string) *cobra.Command {
	root := &cobra.Command{
		Use:     name,
		Short:   "Send prompts, media and page tools into a running Claude Code session,\nand get answers back",
		Version: version,
		Example: `  aiui-claude-channel claude                      # start Claude Code with it
  aiui-claude-channel quick --wait -m "Status?"   # ask it from another terminal
  aiui-claude-channel doctor                      # if nothing happened`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	cobra.EnableCommandSorting = false
	group("Set up", claudeCommand(), initCommand(), voiceCommand())
	group("Ask", quickCommand(), openCommand(), proxyCommand())
	group("Send tests, logs and webhooks", runCommand(), watchCommand(), webhookCommand())
	group("Follow Claude's work", listCommand(), historyCommand(), stopCommand(), undoCommand())
	group("Find a fault", doctorCommand(version), logsCommand())
	group("Run the server yourself", mcpCommand(version), serveCommand(), configCommand())
	root.AddCommand(passOnCommand())
	root.InitDefaultCompletionCmd()
	completion, _, err := root.Find([]string{"completion"})
	if err == nil {
		completion.Example = "  source <(aiui-claude-channel completion bash)"
	}
	return root
}

// Run executes a command line and returns the exit code: 0 for success, 1 for
// failure, 2 for bad usage, or a command's own [exitCode].
func Run(version string, args []string) int {
	root := newRoot(version)
	// An error from before a command starts is cobra's, about its flags or arguments.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SetArgs(args)

	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	code, chosen := errors.AsType[exitCode](err)
	if chosen {
		return int(code)
	}
	if errors.Is(err, errReported) {
		return 1
	}
	say("%s: %v", name, err)
	// Old settings may still run the command hook, and a hook's exit code 2 would block what the user typed.
	if !started && command == root && strings.HasPrefix(err.Error(), "unknown command") {
		say("Run '%s --help' for the commands.", name)
		return 1
	}
	_, misused := errors.AsType[usageError](err)
	if misused || !started {
		say("Run '%s --help' for usage.", command.CommandPath())
		return 2
	}
	return 1
}

// process is what the programs get of this one.
var process = programs.Process{Stdout: os.Stdout, Say: say, Catch: signals.Catch, BeforeInterrupt: signals.BeforeInterrupt}

// say writes a message for the user to stderr. What it quotes may come from a sender or a server.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, terminal.Text(fmt.Sprintf(format, args...)))
}

// printLine writes a result to stdout.
func printLine(text string) error {
	_, err := fmt.Fprintln(os.Stdout, terminal.For(os.Stdout, text))
	return err
}

// printJSON writes a result to stdout, indented for a person or on one line for a program.
func printJSON(value any) error {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true), jsontext.Multiline(terminal.Is(os.Stdout)))
	if err != nil {
		return err
	}
	return printLine(string(text))
}
