package domain

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Diff returns the changes as a diff in git's format. texts has what is kept for each path. If only is set,
// it is the one file to show. Lines that begin with "# " come first, and say what the rest does not. w may be nil.
func (w *Work) Diff(texts map[string]string, only string) string {
	if w == nil {
		return ""
	}
	var notes, diff strings.Builder
	note := func(format string, args ...any) { fmt.Fprintf(&notes, "# "+format+"\n", args...) }
	if only == "" && w.Undone {
		note("These changes have been undone.")
	}
	if only == "" && w.Incomplete != "" {
		note("More may have changed: %s.", w.Incomplete)
	}
	if only == "" && w.OmittedFiles > 0 {
		note("%d more changes of files are left out.", w.OmittedFiles)
	}
	for _, file := range w.Files {
		if only != "" && file.Path != only {
			continue
		}
		kept, name := texts[file.Path], QuotePath(file.Path)
		_, hunks, _ := strings.Cut("\n"+kept, "\n@@")
		short := file.Added != nil && file.Removed != nil && strings.Count(hunks, "\n+")+strings.Count(hunks, "\n-") < *file.Added+*file.Removed
		switch {
		case file.Hidden:
			note("%s %s. Its content is not kept, since it lies outside the project or holds credentials.", name, file.verb())
		case file.Binary:
			note("%s %s. It is binary, or not UTF-8.", name, file.verb())
		case file.Added == nil:
			note("%s %s. Its lines were not compared.", name, file.verb())
		case short && w.DiffCut:
			note("The diff of %s is cut, since a prompt keeps 1 MB.", name)
		case short:
			note("The diff of %s is no longer kept, or not all of it.", name)
		}
		if file.Mode != "" && !strings.Contains(kept, "\nold mode ") {
			note("The mode of %s changed: %s.", name, file.Mode)
		}
		if only == "" && file.ByCommand {
			note("%s %s while a command ran.", name, file.verb())
		}
		if strings.HasPrefix(kept, "@@") { // a history may hold bare hunks
			fmt.Fprintf(&diff, "--- %s\n+++ %s\n", QuotePath("a/"+file.Path), QuotePath("b/"+file.Path))
		}
		diff.WriteString(kept)
	}
	return notes.String() + diff.String()
}

func (f ChangedFile) verb() string {
	switch {
	case f.Created:
		return "was created"
	case f.Deleted:
		return "was removed"
	}
	return "changed"
}

// QuotePath keeps a path on its line, as git does.
func QuotePath(path string) string {
	if !strings.ContainsFunc(path, func(c rune) bool { return c < ' ' || c == 0x7f || c == '"' || c == '\\' || c == utf8.RuneError }) {
		return path
	}
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		if c < ' ' || c >= 0x7f || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}
