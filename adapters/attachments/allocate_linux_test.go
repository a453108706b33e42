package attachments_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestLargeFileKeepsNoSpareBlocks(t *testing.T) {
	store, content := open(t, t.TempDir()), strings.Repeat("x", 1<<20+1)
	path := check.Must(check.Must(begin(store, content)).Commit(""))
	check.OK(t, store.Close())
	check.Same(t, string(check.Must(os.ReadFile(path))), content)
	if used := check.Must(os.Stat(path)).Sys().(*syscall.Stat_t).Blocks * 512; used > 2<<20 {
		t.Fatalf("the file takes %d bytes on disk", used)
	}
}
