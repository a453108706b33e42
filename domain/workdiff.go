package domain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Diff returns the changes as a unified diff, for reading: it need not apply as a patch. hunks has
// what is kept for each path. If only is set, it is the one file to show. Lines that begin with "# " say what is missing. w may be nil.
func (w *Work) Diff(hunks map[string]string, only string) string {
	if w == nil {
		return ""
	}
	var notes, diff strings.Builder
	note := func(format string, args ...any) { fmt.Fprintf(&notes, "# "+format+"\n", args...) }
	if only == "" && w.RanCommands {
		note("Claude ran commands, which may have changed other files.")
	}
	if only == "" && w.OmittedFiles > 0 {
		note("%d more changes of files are left out.", w.OmittedFiles)
	}
	for _, file := range w.Files {
		if only != "" && file.Path != only {
			continue
		}
		kept, name := hunks[file.Path], quoteIfOdd(file.Path)
		incomplete := file.Added != nil && file.Removed != nil && strings.Count(kept, "\n+")+strings.Count(kept, "\n-") < *file.Added+*file.Removed
		switch {
		case file.Hidden:
			note("%s changed. Its content is not kept, since it lies outside the project or is named like a secret.", name)
		case file.Added == nil:
			note("%s changed, and Claude Code did not say how.", name)
		case incomplete && w.DiffCut:
			note("The diff of %s is cut, since a prompt keeps 1 MB.", name)
		case incomplete:
			note("The diff of %s is no longer kept, or not all of it.", name)
		}
		if kept != "" {
			fmt.Fprintf(&diff, "--- %s\n+++ %s\n%s", quoteIfOdd("a/"+file.Path), quoteIfOdd("b/"+file.Path), kept)
		}
	}
	return notes.String() + diff.String()
}

// quoteIfOdd keeps a path on its line, much as git does.
func quoteIfOdd(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}
