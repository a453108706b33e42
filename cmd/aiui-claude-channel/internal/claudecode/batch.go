package claudecode

import (
	"fmt"
	"path/filepath"
	"strings"
)

// isBatchFile recognises the claude.cmd that npm installs on Windows.
func isBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// batchCommandLine returns the command line on which cmd.exe runs a batch file and leaves its
// arguments as text. Go's own quoting is for other programs: cmd.exe would act on a & in a prompt.
func batchCommandLine(path string, args []string) (string, error) {
	var words []string
	for _, arg := range append([]string{path}, args...) {
		if strings.ContainsAny(arg, "\r\n") {
			return "", fmt.Errorf("%s cannot be given an argument with a line break; Claude Code's native installer has no such limit", path)
		}
		words = append(words, batchQuote(arg))
	}
	// With /s, cmd.exe takes off only the outermost quotes.
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

func batchQuote(arg string) string {
	var quoted strings.Builder
	backslashes := ""
	for _, c := range arg {
		switch c {
		case '"':
			// Backslashes count double before a quote, and a doubled quote keeps cmd.exe inside the string.
			quoted.WriteString(backslashes + `""`)
		case '%':
			// A percent sign has no escape. An empty slice of a variable after it keeps it from starting a name.
			quoted.WriteString(`%%cd:~,%`)
		default:
			quoted.WriteRune(c)
		}
		if c == '\\' {
			backslashes += `\`
		} else {
			backslashes = ""
		}
	}
	return `"` + quoted.String() + backslashes + `"`
}
