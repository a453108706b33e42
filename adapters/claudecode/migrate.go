package claudecode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// commandHooks finds the hooks that the first release's init wrote, which run `aiui-claude-channel hook`.
// It leaves out a longer command that the user has built around that, which is theirs to change.
func commandHooks(settings settingsFile, event string) (paths [][]string) {
	for _, at := range hookPaths(settings, event) {
		var h struct {
			Command string   `json:"command"`
			Args    []string `json:"args"`
		}
		if settings.Decode(&h, at...) && isThisProgram(hookProgram(h.Command, h.Args)) {
			paths = append(paths, at)
		}
	}
	return paths
}

// hookProgram returns PROGRAM if a command is just `PROGRAM hook`, and else "".
func hookProgram(command string, args []string) string {
	if slices.Equal(args, []string{"hook"}) {
		return command
	}
	word, found := strings.CutSuffix(strings.TrimSpace(command), " hook")
	quoted := len(word) > 1 && strings.ContainsAny(word[:1], `'"`) && word[0] == word[len(word)-1]
	if !found || !quoted && strings.ContainsAny(word, " \t\n;&|") {
		return ""
	}
	return strings.ReplaceAll(strings.Trim(word, `'"`), `'\''`, "'")
}

func isThisProgram(program string) bool {
	self, _ := os.Executable() // without it, the name alone decides
	return strings.Contains(filepath.Base(program), programName) || sameFile(program, self)
}
