package check

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Needs returns the path of a program. Without it the test is skipped, or in CI fails.
func Needs(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		lacks(t, program)
	}
	return path
}

func lacks(t testing.TB, need string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", need)
	}
	t.Skipf("this test needs %s", need)
}

// Recording has ffmpeg make a file from arguments that are separated by spaces. It goes
// through a pipe, and so states no duration, like a browser's.
func Recording(t testing.TB, arguments string) (path string) {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(Needs(t, "ffmpeg"), strings.Fields("-v error "+arguments+" pipe:")...)
	command.Stderr = &stderr
	content, err := command.Output()
	if err != nil {
		t.Fatalf("ffmpeg: %v: %s", err, &stderr)
	}
	path = filepath.Join(t.TempDir(), "recording")
	OK(t, os.WriteFile(path, content, 0o600))
	return path
}
