package main

import (
	"io"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestVoiceOffersTheLocalesLanguage(t *testing.T) {
	for _, c := range []struct{ locale, offer, typed, want string }{
		{"de_DE.UTF-8", "de", "\n", "de"},
		{"nb_NO", "no", " FR \n", "fr"},
		{"en_US.UTF-8", "en", "auto\n", "auto"},
		{"C.UTF-8", "auto", "\n", "auto"},
		{"de_DE", "de", "\x03", ""},
	} {
		t.Run(c.locale, func(t *testing.T) {
			u := newUser(t).withFFmpeg().withHub().with("LANG=" + c.locale)
			asking := u.atTerminal("voice")
			asking.until("five times as long")
			check.Same(t, strings.HasSuffix(check.Must(asking.lines.ReadString(']')), "["+c.offer+"]"), true)
			check.Must(io.WriteString(asking.stdin, c.typed))
			if c.want == "" {
				check.Same(t, asking.exitCode() != 0, true)
				return
			}
			check.Same(t, asking.exitCode(), 0)
			check.Mentions(t, u.read(u.cache("voice/settings.json")), `"language": "`+c.want+`"`)

			again := u.atTerminal("voice") // asks nothing
			again.until("in the language " + c.want)
			check.Same(t, again.exitCode(), 0)
		})
	}
}

func TestVoiceAssumesNoLanguageWithoutATerminal(t *testing.T) {
	check.Mentions(t, newUser(t).withFFmpeg().withHub().with("LANG=en_US.UTF-8").run("voice"), "exit 0", "in the language auto", "--language CODE")
}
