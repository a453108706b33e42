package claudecode

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
)

const programName = "aiui-claude-channel"

// Program returns the command by which Claude Code can run this program, now and later.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	// The bare name survives upgrades, and works for everyone who shares a project's .mcp.json.
	if onPath, err := exec.LookPath(programName); err == nil && sameFile(onPath, self) {
		return programName, nil
	}
	if !builtByGoRun(self) {
		return self, nil
	}
	cache, err := registry.CacheDir()
	if err != nil {
		return "", err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	kept := filepath.Join(cache, "bin", filepath.Base(self))
	return kept, writeAtomically(kept, binary, 0o700)
}

// builtByGoRun recognises Go's temporary folder and its build cache, from which a program soon vanishes.
func builtByGoRun(path string) bool {
	return regexp.MustCompile(`/go-build\d*/|/[0-9a-f]{64}-d/`).MatchString(filepath.ToSlash(path))
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func runnable(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// hookCommand is for a POSIX shell, which Claude Code also uses on Windows.
func hookCommand(program string) string {
	word := filepath.ToSlash(program)
	if !regexp.MustCompile(`^[\w./:-]+$`).MatchString(word) {
		word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word + " hook"
}

// hookProgram returns the program in a hook's command, if it is this one under any path.
func hookProgram(command string) (program string, ours bool) {
	word, isHook := strings.CutSuffix(strings.TrimSpace(command), " hook")
	program = strings.ReplaceAll(strings.Trim(word, `'"`), `'\''`, "'")
	self, _ := os.Executable()
	return program, isHook && (strings.Contains(filepath.Base(program), programName) || sameFile(program, self))
}

// writeAtomically writes through a symbolic link, and keeps an existing file's permissions.
func writeAtomically(path string, data []byte, mode os.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
