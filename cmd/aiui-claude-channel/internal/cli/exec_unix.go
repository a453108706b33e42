//go:build unix

package cli

import (
	"fmt"
	"syscall"
)

// replaceProcess leaves nothing between the terminal and Claude Code, so signals and the exit code need no relay.
func replaceProcess(path string, args, environment []string) error {
	err := syscall.Exec(path, append([]string{"claude"}, args...), environment)
	return fmt.Errorf("starting %s: %w", path, err)
}
