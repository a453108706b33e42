package claudecode

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

func become(path string, args, environment []string) (int, error) {
	// The console sends Ctrl+C to Claude Code too, which decides what it means.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	command := exec.Command(path, args...)
	command.Stdin, command.Stdout, command.Stderr, command.Env = os.Stdin, os.Stdout, os.Stderr, environment
	err := command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}
