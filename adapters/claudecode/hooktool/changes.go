package hooktool

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// hunk is one part of a patch, as the host gives it.
type hunk struct {
	OldStart int      `json:"oldStart"`
	OldLines int      `json:"oldLines"`
	NewStart int      `json:"newStart"`
	NewLines int      `json:"newLines"`
	Lines    []string `json:"lines"`
}

// changes returns what a tool that has ended did to files.
func (p project) changes(tool string, input Input) []domain.WorkChange {
	if tool == "Bash" {
		return p.commandChanges(input.Field("tool_response.bashEditDiff"))
	}
	if !slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit"}, tool) {
		return nil
	}
	given := input.Object("tool_input")
	path := cmp.Or(given.Field("file_path"), given.Field("notebook_path"))
	if path == "" {
		return nil
	}
	var hunks []hunk
	if input.Field("tool_response.type") == "create" {
		hunks = []hunk{creation(given.Field("content"))}
	} else if domain.DecodeJSON([]byte(input.Field("tool_response.structuredPatch")), &hunks) != nil {
		hunks = nil
	}
	return []domain.WorkChange{p.change(path, hunks)}
}

// commandChanges reads the report that the host makes under its setting bashEditDiffEnabled.
func (p project) commandChanges(report string) (changes []domain.WorkChange) {
	var reported struct {
		Files []struct {
			FilePath string `json:"filePath"`
			Hunks    []hunk `json:"hunks"`
		} `json:"files"`
		MoreFiles int `json:"moreFiles"`
	}
	if domain.DecodeJSON([]byte(report), &reported) != nil {
		return nil
	}
	for _, file := range reported.Files {
		changes = append(changes, p.change(file.FilePath, file.Hunks))
	}
	if reported.MoreFiles > 0 {
		changes = append(changes, domain.WorkChange{OmittedFiles: reported.MoreFiles})
	}
	return changes
}

// creation is the patch of a new file, for which the host gives none.
func creation(content string) hunk {
	created := hunk{NewStart: 1}
	for line := range strings.Lines(content) {
		created.Lines = append(created.Lines, "+"+strings.TrimRight(line, "\r\n"))
	}
	created.NewLines = len(created.Lines)
	return created
}

func (p project) change(path string, hunks []hunk) domain.WorkChange {
	file := p.place(path)
	var diff strings.Builder
	for _, h := range hunks {
		if len(h.Lines) > 0 {
			fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n%s\n", h.OldStart, h.OldLines, h.NewStart, h.NewLines, strings.Join(h.Lines, "\n"))
		}
	}
	if len(hunks) > 0 {
		file.Added, file.Removed = new(strings.Count(diff.String(), "\n+")), new(strings.Count(diff.String(), "\n-"))
	}
	if file.Hidden {
		return domain.WorkChange{File: &file}
	}
	return domain.WorkChange{File: &file, Diff: diff.String()}
}

// place returns a file's path from the project's folder. The file is hidden if it,
// or the target of a link to it, lies outside the project or is named like a secret.
func (p project) place(path string) domain.ChangedFile {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.dir, path)
	}
	target, known := p.target(path)
	root, _ := p.target(p.dir)
	resolved, inside := relative(root, target)
	file := domain.ChangedFile{Path: filepath.Clean(path), Hidden: !known || !inside || isSecret(path) || isSecret(target)}
	if named, inside := relative(p.dir, path); inside {
		file.Path = named
	} else if resolved != "" {
		file.Path = resolved
	}
	return file
}

// target follows the links in a path, whose end need not exist.
func (p project) target(path string) (target string, known bool) {
	target, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		target, known = p.target(parent)
		return filepath.Join(target, filepath.Base(path)), known
	}
	return target, err == nil
}

func relative(folder, path string) (string, bool) {
	inner, err := filepath.Rel(folder, path)
	if err != nil || !filepath.IsLocal(inner) {
		return "", false
	}
	return filepath.ToSlash(inner), true
}

func isSecret(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".pem") || strings.HasSuffix(name, ".key")
}
