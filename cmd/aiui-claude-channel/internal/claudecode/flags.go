package claudecode

import (
	"slices"
	"strings"
)

// Flag is a flag of the server that the claude and init commands take too, and pass on.
type Flag struct {
	Name, Usage string
	// TakesValue is false for a switch. A flag with a value may be repeated.
	TakesValue bool
	// IsProgram marks a value that names a program. It replaces an earlier one, and an empty one takes that out.
	IsProgram bool
	// harmless marks a switch that opens nothing up, and so is heeded even in a .mcp.json that the user has not approved.
	harmless bool
}

// Flags lists the flags that are passed on. One line here gives a flag to both commands.
func Flags() []Flag {
	return []Flag{
		{Name: "inbox", harmless: true, Usage: "use no channel: the model fetches prompts with the inbox tool"},
		{Name: "no-history", harmless: true, Usage: "store no text of prompts or answers"},
		{Name: "private", harmless: true, Usage: "refuse every sender that has no key"},
		{Name: "allow-host", TakesValue: true, Usage: "accept this `name` as the Host, for a container or a proxy; repeatable, and implies --private"},
		{Name: "approvals", Usage: "let the paired console answer permission dialogs"},
		{Name: "transcribe", TakesValue: true, IsProgram: true, Usage: "recognise speech with this `program`, which gets the path of a WAV file and prints the text"},
	}
}

// withFlags returns a server's arguments with flags in force. Each flag is one
// word: --switch, --switch=false, which takes the switch out, or --name=value.
func withFlags(args, flags []string) []string {
	args = slices.Clone(args)
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		if slices.ContainsFunc(Flags(), func(f Flag) bool { return f.IsProgram && "--"+f.Name == name }) {
			args = withProgram(args, name, value)
			continue
		}
		name, off := strings.CutSuffix(flag, "=false")
		if !off && slices.Contains(args, flag) {
			continue
		}
		args = slices.DeleteFunc(args, func(arg string) bool { return arg == name || arg == name+"=true" || arg == name+"=false" })
		if !off {
			args = append(args, flag)
		}
	}
	return args
}

// withProgram replaces a flag's value, whether that was in its word or in the next.
func withProgram(args []string, name, program string) []string {
	if i := slices.Index(args, name); i >= 0 {
		args = slices.Delete(args, i, min(i+2, len(args)))
	}
	word := name + "=" + program
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, name+"=") && (arg != word || program == "") })
	if program == "" || slices.Contains(args, word) {
		return args
	}
	return append(args, word)
}

func hasSwitch(args []string, name string) bool {
	return slices.Contains(args, "--"+name) || slices.Contains(args, "--"+name+"=true")
}

func harmlessFlags(args []string) []string {
	var harmless []string
	for _, flag := range Flags() {
		if flag.harmless && hasSwitch(args, flag.Name) {
			harmless = append(harmless, "--"+flag.Name)
		}
	}
	return harmless
}
