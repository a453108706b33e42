// Package output prepares other programs' output for the model: it decodes it,
// and removes what was meant for a terminal.
package output

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Decoder returns a writer that passes UTF-8 on to next, less its byte-order mark, and turns
// UTF-16 that has one into UTF-8. Bytes that are not UTF-8 pass too. Close flushes it.
func Decoder(next io.Writer) io.WriteCloser {
	return transform.NewWriter(next, unicode.BOMOverride(transform.Nop))
}

// Decode reads data as a [Decoder] does, with U+FFFD for what is not valid.
func Decode(data []byte) string {
	if utf8.Valid(data) { // which UTF-16 with its mark is not
		return string(bytes.TrimPrefix(data, []byte("\ufeff")))
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot read
	return strings.ToValidUTF8(string(text), "\ufffd")
}

// CommandFollows stands in a prompt whose data begins with a line "FOLDER$ COMMAND". The history knows such prompts by it.
const CommandFollows = "Here are its folder, its command line and its output."

// Masked tells the user how many values were masked.
func Masked(count int) string {
	if count == 1 {
		return "masked 1 value that looks like a secret; --no-mask sends it"
	}
	return "masked " + units.Count(int64(count)) + " values that look like secrets; --no-mask sends them"
}
