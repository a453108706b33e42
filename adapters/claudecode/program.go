package claudecode

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
)

const programName = "aiui-claude-channel"

// Program returns the command by which Claude Code can run this program, now and later.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	// The bare name survives upgrades, and works for everyone who shares a project's .mcp.json.
	onPath, err := exec.LookPath(programName)
	if err == nil && sameFile(onPath, self) {
		return programName, nil
	}
	if !builtByGoRun(self) {
		return self, nil
	}
	cache, err := cachedir.Path()
	if err != nil {
		return "", err
	}
	kept := filepath.Join(cache, "bin", filepath.Base(self))
	return kept, copyProgram(self, kept)
}

// builtByGoRun recognises Go's temporary folder and its build cache, from which a program soon vanishes.
func builtByGoRun(path string) bool {
	return regexp.MustCompile(`/go-build\d*/|/[0-9a-f]{64}-d/`).MatchString(filepath.ToSlash(path))
}

// copyProgram replaces a program that may be running. Windows lets such a file be
// renamed, but not overwritten or removed, so the old one is first moved aside.
func copyProgram(from, to string) error {
	binary, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	existing, _ := os.ReadFile(to) // what cannot be read is replaced
	if bytes.Equal(existing, binary) {
		return nil
	}
	written, err := atomicfile.Stage(to, binary, 0o700)
	if err != nil {
		return err
	}
	defer os.Remove(written)
	const replaced = ".replaced"
	err = os.Rename(to, written+replaced)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = os.Rename(written, to)
	if err != nil {
		return err
	}
	folder := filepath.Dir(to)
	old, _ := fs.Glob(os.DirFS(folder), "*"+replaced)
	for _, name := range old {
		_ = os.Remove(filepath.Join(folder, name)) // one that still runs goes next time
	}
	return nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// usable reports whether a program exists. One with variables in its name gets the benefit of the doubt.
func usable(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil || strings.ContainsAny(program, "$~")
}
