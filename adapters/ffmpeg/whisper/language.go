package whisper

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

const (
	anyLanguage = "auto"
	costOfAuto  = "With the language auto, Whisper first works out the language, and a short dictation takes about five times as long."
)

// askLanguage offers the locale's language on a terminal. With nobody to ask it assumes none.
func askLanguage(ctx context.Context, say func(string, ...any)) (string, error) {
	if !terminal.Is(os.Stdin) || !terminal.Is(os.Stderr) {
		return anyLanguage, nil
	}
	offer := cmp.Or(localeLanguage(), anyLanguage)
	say("%s", costOfAuto)
	var answer string
	answered := make(chan error, 1)
	go func() { // a read of the terminal cannot be cancelled
		var err error
		answer, err = terminal.Ask(fmt.Sprintf("The code of the language that you will speak, such as de, or auto [%s]: ", terminal.Line(offer)))
		answered <- err
	}()
	select {
	case err := <-answered:
		return cmp.Or(languageCode(answer), offer), err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// localeLanguage returns nothing for a locale that names no language.
func localeLanguage() string {
	code := languageCode(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"), systemLocale()))
	if code == "c" || code == "posix" {
		return ""
	}
	return code
}

// languageCode reduces a locale such as "de-DE" or "pt_BR.UTF-8" to Whisper's code for its language.
func languageCode(given string) string {
	code := strings.ToLower(strings.TrimSpace(given))
	if end := strings.IndexAny(code, "-_.@"); end >= 0 {
		code = code[:end]
	}
	return cmp.Or(map[string]string{"nb": "no", "fil": "tl", "jv": "jw"}[code], code)
}
