package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

var update = flag.Bool("update", false, "rewrite the reference of commands and flags")

func TestTheReferenceOfCommandsIsFresh(t *testing.T) {
	const path = "../../../../docs/reference/commands.md"
	var index, sections strings.Builder
	for _, command := range newRoot("").Commands() {
		if command.Hidden {
			continue
		}
		command.InitDefaultHelpFlag()
		fmt.Fprintf(&index, "| [`%s`](#%[1]s) | %s |\n", command.Name(), command.Short)
		var help strings.Builder
		command.SetOut(&help)
		check.OK(t, command.Help())
		fmt.Fprintf(&sections, "\n## %s\n\n```\n%s\n```\n", command.Name(), strings.TrimSpace(help.String()))
	}
	want := "# Commands and flags\n\nThis page is each command's `--help`, and `make reference` writes it. " +
		"[The command line](cli.md) has what the commands have in common.\n\n| Command | Purpose |\n|---|---|\n" + index.String() + sections.String()
	if *update {
		check.OK(t, os.WriteFile(path, []byte(want), 0o644))
	}
	check.Same(t, strings.ReplaceAll(string(check.Must(os.ReadFile(path))), "\r\n", "\n"), want)
}
