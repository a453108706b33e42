package claudecode

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/atomicfile"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
)

// relayFiles is the mod that submits prompts where Claude Code drops pushes.
//
//go:embed relay/README.md relay/.claude-plugin/plugin.json relay/hooks/hooks.json relay/hooks/*.js
var relayFiles embed.FS

const (
	// relayVariable names the server that the relay is to call, or is relayOff. With no value, the relay calls aiui.
	relayVariable = "AIUI_RELAY"
	relayOff      = "off"
)

// projectRelayDir is where Claude Code finds the relay by itself, if it starts in dir.
func projectRelayDir(dir string) string { return filepath.Join(dir, ".claude", "skills", "aiui-relay") }

func hasProjectRelay(dir string) bool {
	_, err := os.Stat(filepath.Join(projectRelayDir(dir), "hooks", "register.js"))
	return err == nil
}

// relayContents returns the relay's files by their paths.
func relayContents() map[string][]byte {
	contents := map[string][]byte{}
	_ = fs.WalkDir(relayFiles, "relay", func(path string, entry fs.DirEntry, _ error) error { // embedded files can be read
		if !entry.IsDir() {
			contents[strings.TrimPrefix(path, "relay/")], _ = relayFiles.ReadFile(path)
		}
		return nil
	})
	return contents
}

// writeRelay brings a folder's copy of the relay up to date, and reports whether that changed anything.
func writeRelay(dir string) (changed bool, err error) {
	contents := relayContents()
	contents[".gitignore"] = []byte("*\n") // it sorts first, so git never sees the rest
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		// Claude Code loads a mod anew when one of its files is written.
		if existing, _ := os.ReadFile(path); bytes.Equal(existing, contents[name]) {
			continue
		}
		if err := atomicfile.Replace(path, contents[name], 0o600); err != nil {
			return changed, fmt.Errorf("writing the relay: %w", err)
		}
		changed = true
	}
	return changed, nil
}

// cachedRelay returns a folder in the cache that has this program's relay. Sessions of another version keep their own.
func cachedRelay() (string, error) {
	cache, err := cachedir.Path()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "relay", fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, relayContents()))))
	_, err = writeRelay(dir)
	return dir, err
}

// removeProjectRelay deletes a project's copy, and reports whether there was one.
func removeProjectRelay(dir string) (removed bool, err error) {
	folder := projectRelayDir(dir)
	if _, err := os.Lstat(folder); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	err = os.RemoveAll(folder)
	_ = os.Remove(filepath.Dir(folder)) // unless it holds anything else
	return err == nil, err
}
