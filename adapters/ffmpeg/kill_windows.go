package ffmpeg

import "os/exec"

// killChildrenOnCancel does nothing on Windows, where only the program itself is ended.
func killChildrenOnCancel(*exec.Cmd) {}
