package claudecode

import (
	"os"
	"os/exec"
	"os/signal"
)

func become(path string, args, environment []string) error {
	// The console sends Ctrl+C to Claude Code too, which decides what it means.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	command := exec.Command(path, args...)
	command.Stdin, command.Stdout, command.Stderr, command.Env = os.Stdin, os.Stdout, os.Stderr, environment
	err := command.Run()
	if command.ProcessState != nil {
		os.Exit(command.ProcessState.ExitCode())
	}
	return err
}
