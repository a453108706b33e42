package changes_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestASmallChangeOfALongFileHasItsTrueLineNumbersAndNoSecret(t *testing.T) {
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat("bm90", 16)+"\n", 50)
	lines := strings.Repeat("a line of thirty-two characters\n", 100_000)
	before, after := lines+key+"old\n"+lines, lines+key+"new\n"+lines
	patch := changes.Diff("a", changes.File([]byte(before), 0o644), changes.File([]byte(after), 0o755), mask.New(nil))
	const context = " a line of thirty-two characters\n"
	check.Same(t, patch, changes.Patch{Added: 1, Removed: 1, Text: "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n--- a/a\n+++ b/a\n" +
		"@@ -100049,7 +100049,7 @@\n •••\n •••\n •••\n-old\n+new\n" + context + context + context})
}

func TestWhatIsNoTextOrTooLongHasNoLines(t *testing.T) {
	for content, want := range map[string]changes.Patch{
		"a\x00": {Binary: true}, "caf\xe9": {Binary: true}, strings.Repeat("x\n", 1<<20+1): {TooLong: true},
	} {
		check.Same(t, changes.Diff("a", changes.State{}, changes.File([]byte(content), 0o644), nil), want)
	}
}

// TestStoredList holds the format of the lists that users have on disk.
func TestStoredList(t *testing.T) {
	const stored = `{"files":[{"path":"d/a","before":{"digest":"1","mode":420},"after":{"digest":"2","link":true},"newFolder":"d","disturbed":true}],` +
		`"movedHead":true,"phase":"undone","untold":true}`
	list := changes.List{MovedHead: true, Phase: changes.Undone, Untold: true, Files: []*changes.Entry{
		{Path: "d/a", Before: changes.State{Digest: "1", Mode: 0o644}, After: changes.State{Digest: "2", Link: true}, NewFolder: "d", Disturbed: true},
	}}
	check.Same(t, string(check.Must(json.Marshal(list))), stored)
}
