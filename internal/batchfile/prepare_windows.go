package batchfile

import (
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// Prepare makes a command that runs a batch file pass its arguments as text. It leaves any other as it is.
func Prepare(command *exec.Cmd) error {
	path, err := exec.LookPath(command.Path) // .\gradlew has no extension yet
	if err != nil || !Is(path) {
		return err
	}
	line, err := commandLine(filepath.FromSlash(path), command.Args[1:])
	if err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	command.Path = filepath.Join(system, "cmd.exe")
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return nil
}
