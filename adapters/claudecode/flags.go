package claudecode

import (
	"slices"
	"strings"
)

// ProgramFlag is the server's flag whose value names a program. It replaces an earlier one, and an empty one takes that out.
const ProgramFlag = "transcribe"

// harmlessSwitches open nothing up, and so are heeded even in a .mcp.json that the user has not approved.
var harmlessSwitches = [...]string{"inbox", "no-history", "private"}

// withFlags returns a server's arguments with flags in force. Each flag is one
// word: --switch, --switch=false, which takes the switch out, or --name=value.
func withFlags(args, flags []string) []string {
	args = slices.Clone(args)
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		if name == "--"+ProgramFlag || name == "--tag" {
			args = withValue(args, name, value)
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

// withValue replaces a flag's value, whether that was in its word or in the next.
func withValue(args []string, name, value string) []string {
	if i := slices.Index(args, name); i >= 0 {
		args = slices.Delete(args, i, min(i+2, len(args)))
	}
	word := name + "=" + value
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, name+"=") && (arg != word || value == "") })
	if value == "" || slices.Contains(args, word) {
		return args
	}
	return append(args, word)
}

func hasSwitch(args []string, name string) bool {
	return slices.Contains(args, "--"+name) || slices.Contains(args, "--"+name+"=true")
}

func harmlessFlags(args []string) []string {
	var harmless []string
	for _, name := range harmlessSwitches {
		if hasSwitch(args, name) {
			harmless = append(harmless, "--"+name)
		}
	}
	return harmless
}
