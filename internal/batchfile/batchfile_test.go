package batchfile

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const prefix = `cmd.exe /d /e:on /v:off /s /c "`

func TestCommandLine(t *testing.T) {
	line, err := commandLine(`C:\A B\claude.cmd`, []string{"--plain", `a&b`, `100%PATH%`, `C:\a b\`, `say "a & b"`, ""})
	check.OK(t, err)
	check.Same(t, line, prefix+`"C:\A B\claude.cmd" --plain "a&b" "100%%cd:~,%PATH%%cd:~,%" "C:\a b\\" "say \"a "&" b\"" """`)
	_, err = commandLine("claude.cmd", []string{"two\nlines"})
	check.Mentions(t, err, "line break")
}

func FuzzArgumentsStayText(f *testing.F) {
	for _, seed := range []string{"", `"`, `""`, `\`, `\"`, `"\&`, `" & | < > ^ ( )`, `{"a b":"c&d"}`, `"&\ x\`, "%PATH%\t%", `\%"`} {
		f.Add(seed, seed)
		f.Add(`one " quote`, seed)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		line, err := commandLine("a.cmd", []string{first, second})
		if err != nil || !utf8.ValidString(first) || !utf8.ValidString(second) {
			t.Skip()
		}
		line = strings.ReplaceAll(line[len(prefix):len(line)-1], "%%cd:~,%", "%")
		for i, part := range strings.Split(line, `"`) {
			if i%2 == 0 && strings.ContainsAny(part, "&|<>^()") {
				t.Fatalf("cmd.exe would act on %q in %s", part, line)
			}
		}
		for _, doubledQuoteCloses := range []bool{true, false} {
			check.Same(t, split(line, doubledQuoteCloses), []string{"a.cmd", first, second})
		}
	})
}

// split reads a command line as a Windows program does. In quotes, "" is a quote, which
// also closes them for Go and CommandLineToArgvW, and does not for today's C runtime.
func split(line string, doubledQuoteCloses bool) (args []string) {
	arg, inside := "", false
	for line != "" {
		rest := strings.TrimLeft(line, `\`)
		backslashes := len(line) - len(rest)
		switch {
		case backslashes > 0 && strings.HasPrefix(rest, `"`):
			arg += strings.Repeat(`\`, backslashes/2) + rest[:backslashes%2]
			line = rest[backslashes%2:]
			continue
		case inside && strings.HasPrefix(line, `""`):
			arg += `"`
			inside = !doubledQuoteCloses
			line = line[1:]
		case line[0] == '"':
			inside = !inside
		case !inside && (line[0] == ' ' || line[0] == '\t'):
			args = append(args, arg)
			arg = ""
		default:
			arg += line[:1]
		}
		line = line[1:]
	}
	return append(args, arg)
}
