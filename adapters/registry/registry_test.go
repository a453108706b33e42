package registry_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// These entries are formats that must stay readable.
func TestStoredEntries(t *testing.T) {
	cache := t.TempDir()
	check.OK(t, os.Mkdir(filepath.Join(cache, "mcp"), 0o700))
	for name, content := range map[string]string{
		"1.json": `{"tag":"npm","pid":1,"ppid":9,"port":80,"cwd":"/a","startedAt":"2026-01-02T03:04:05.000Z"}`,
		"2.json": `{"schema":2,"kind":"debug","tag":"go","pid":2,"ppid":9,"port":81,"cwd":"/b","startedAt":"2026-01-02T03:04:05.000Z","more":1}`,
		"3.json": `{oops`,
	} {
		check.OK(t, os.WriteFile(filepath.Join(cache, "mcp", name), []byte(content), 0o600))
	}
	check.Same(t, check.Must(registry.New(cache).List()), []domain.ServerInfo{
		{Tag: "npm", PID: 1, PPID: 9, Port: 80, CWD: "/a", StartedAt: "2026-01-02T03:04:05.000Z"},
		{Schema: 2, Kind: "debug", Tag: "go", PID: 2, PPID: 9, Port: 81, CWD: "/b", StartedAt: "2026-01-02T03:04:05.000Z"},
	})
	check.Must(os.Stat(filepath.Join(cache, "mcp", "3.json")))
}

func TestCacheDir(t *testing.T) {
	root := t.TempDir()
	t.Setenv("AIUI_CACHE", "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("USERPROFILE", root)
	for _, step := range [][2]string{{"HOME", ".cache/aiui"}, {"XDG_CACHE_HOME", "aiui"}, {"AIUI_CACHE", ""}} {
		t.Setenv(step[0], root)
		check.Same(t, check.Must(registry.CacheDir()), filepath.Join(root, step[1]))
	}
}
