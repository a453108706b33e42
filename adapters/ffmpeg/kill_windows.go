package ffmpeg

import "os/exec"

// runWithItsChildren only runs the command on Windows, where cancelling ends the program and not its children.
func runWithItsChildren(command *exec.Cmd) error { return command.Run() }
