package cli

import (
	"os"
	"os/exec"
	"os/signal"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/batchfile"
)

// replaceProcess runs Claude Code as a child and exits with its code, since Windows has no exec.
func replaceProcess(path string, args, environment []string) error {
	command := exec.Command(path, args...)
	err := batchfile.Prepare(command)
	if err != nil {
		return err
	}
	command.Stdin = os.Stdin
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	command.Env = environment
	// The console sends Ctrl+C to Claude Code too, which decides what it means.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err = command.Run()
	if command.ProcessState != nil {
		os.Exit(command.ProcessState.ExitCode())
	}
	return err
}
