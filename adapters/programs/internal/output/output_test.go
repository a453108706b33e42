package output

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestCleanLeavesWhatATerminalShows(t *testing.T) {
	for name, each := range map[string]struct{ input, want string }{
		"plain":               {"a\tb ✓\n\nc", "a\tb ✓\n\nc"},
		"colours":             {"\x1b[1;38;5;196mFAIL\x1b[0m x\x1b(B\x1b[m", "FAIL x"},
		"grep":                {"a \x1b[01;31m\x1b[Kb\x1b[m\x1b[K c", "a b c"},
		"CRLF":                {"a\r\nb\r\r\nc\r", "a\nb\nc"},
		"progress":            {"get\n 10%\r 50%\r100%\ndone", "get\n100%\ndone"},
		"erased bar":          {"[==  ]\r\x1b[Kok\n[= ]\x1b[2K\x1b[1G", "ok\n"},
		"spinner":             {"wait |\b/\b✓\bok", "wait ok"},
		"redrawn block":       {"top\nRUNS a\nRUNS b\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[GPASS a\nFAIL b\n", "top\nPASS a\nFAIL b\n"},
		"one row of several":  {"a: wait\nb: wait\n\x1b[2A\x1b[2K\ra: done\r\x1b[2Bend", "a: done\nb: wait\nend"},
		"erase below":         {"keep\nx\ny\n\x1b[2A\x1b[Jz", "keep\nz"},
		"cleared screen":      {"error\n\x1b[2J\x1b[3J\x1b[H\x1bcnext", "error\nnext"},
		"link and title":      {"\x1b]0;title\a\x1b]8;;file:///a\x1b\\a.go\x1b]8;;\x1b\\:3", "a.go:3"},
		"hidden cursor":       {"\x1b[?25la\x1b[?25h", "a"},
		"sequences cut short": {"a\x1b[3\nb\x1b]0;ti\nc\x1b", "a\nb\nc"},
		"not UTF-8":           {"caf\xe9\x00\n", "caf\ufffd\n"},
	} {
		t.Run(name, func(t *testing.T) { check.Same(t, Clean(each.input), each.want) })
	}
}

func TestALogWithOnlyCarriageReturnsKeepsItsLines(t *testing.T) {
	check.Same(t, CleanWhole("error\r\x1b[31mat a.go\x1b[0m\rend\r"), "error\nat a.go\nend\n")
	check.Same(t, CleanWhole(" 10%\r100%\n"), "100%\n")
}

func FuzzClean(f *testing.F) {
	f.Add("a\x1b[99999999999A\x1b[5Bb\x1b[9D\b\x1b[J\xff\x1b]é")
	f.Fuzz(func(t *testing.T, input string) {
		cleaned := Clean(input)
		check.Same(t, utf8.ValidString(cleaned), true)
		check.Same(t, strings.ContainsAny(cleaned, "\x1b\r\b\x00"), false)
	})
}
