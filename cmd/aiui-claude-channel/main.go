// Command aiui-claude-channel gets prompts, media and page tools into a running
// Claude Code session, and answers back out.
package main

import (
	"os"
	"runtime/debug"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/cli"
)

// version is set by the linker in release archives.
var version string

func main() {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	os.Exit(cli.Run(version, os.Args[1:]))
}
