package claudecode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
)

// configDir holds the user's settings and plugins.
func configDir() string {
	home, _ := os.UserHomeDir() // with no home there are no settings to find
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// statePath is the file that `claude mcp add` and /mcp write to.
func statePath() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
}

func mcpPath(dir string) string { return filepath.Join(dir, ".mcp.json") }

func localSettingsPath(dir string) string {
	return filepath.Join(dir, ".claude", "settings.local.json")
}

// upwards yields dir and then each of its parents.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}

// worktreeRoot returns the top of the git worktree that holds dir, or dir if there is none.
func worktreeRoot(dir string) string {
	for folder := range upwards(dir) {
		_, err := os.Lstat(filepath.Join(folder, ".git"))
		if err == nil {
			return folder
		}
	}
	return dir
}

// repositoryRoot is where Claude Code keeps a project's local choices. A linked
// worktree shares those of the main one, which git's files lead to.
func repositoryRoot(dir string) string {
	root := worktreeRoot(dir)
	gitDir := linkedPath(root, ".git", "gitdir:")
	if gitDir == "" {
		return root
	}
	common := linkedPath(gitDir, "commondir", "")
	if filepath.Base(common) != ".git" { // a submodule, or a bare repository
		return root
	}
	return filepath.Dir(common)
}

// linkedPath returns the path that one of git's files in dir holds after prefix, or "" if there is no such file.
func linkedPath(dir, name, prefix string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return ""
	}
	path := strings.TrimSpace(strings.TrimPrefix(string(content), prefix))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// readDocument takes a missing file for an empty one.
func readDocument(path string) (*jsonedit.Document, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	document, err := jsonedit.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return document, nil
}

func emptyDocument() *jsonedit.Document {
	document, _ := jsonedit.Parse(nil) // no content always parses
	return document
}
