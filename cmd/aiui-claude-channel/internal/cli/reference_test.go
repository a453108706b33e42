package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

var update = flag.Bool("update", false, "rewrite the reference of commands and flags")

// describe gives a flag as a row of the reference has it: its spelling, and its meaning.
func describe(f *pflag.Flag) [2]string {
	value, meaning := pflag.UnquoteUsage(f)
	spelling := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		spelling = "-" + f.Shorthand + ", " + spelling
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
		meaning += " (default " + f.DefValue + ")"
	}
	return [2]string{spelling, meaning}
}

// reference lists each flag once: with its command, or among those that several commands share.
func reference() string {
	var index, own, shared strings.Builder
	var flags [][2]string
	takenBy := map[[2]string][]string{}
	for _, command := range newRoot("").Commands() {
		if command.Hidden {
			continue
		}
		fmt.Fprintf(&index, "| `%s` | %s |\n", strings.NewReplacer(" [flags]", "", "|", `\|`).Replace(command.Use), command.Short)
		command.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			row := describe(f)
			if takenBy[row] == nil {
				flags = append(flags, row)
			}
			takenBy[row] = append(takenBy[row], "`"+command.Name()+"`")
		})
	}
	for _, row := range flags {
		table := &own
		if len(takenBy[row]) > 1 {
			table = &shared
		}
		fmt.Fprintf(table, "| %s | `%s` | %s |\n", strings.Join(takenBy[row], ", "), row[0], row[1])
	}
	return "# Commands and flags\n\n`make reference` writes this page from the program. Each command's `--help` has examples.\n\n" +
		"| Command | Purpose |\n|---|---|\n" + index.String() +
		"\n## Shared flags\n\n| Commands | Flag | Meaning |\n|---|---|---|\n" + shared.String() +
		"\n## Flags of one command\n\n| Command | Flag | Meaning |\n|---|---|---|\n" + own.String()
}

func TestTheReferenceOfCommandsIsFresh(t *testing.T) {
	const path = "../../../../docs/reference/commands.md"
	want := reference()
	if *update {
		check.OK(t, os.WriteFile(path, []byte(want), 0o644))
	}
	check.Same(t, strings.ReplaceAll(string(check.Must(os.ReadFile(path))), "\r\n", "\n"), want)
}
