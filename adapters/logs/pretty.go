package logs

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

var levelColours = map[string]terminal.Colour{"debug": terminal.Dim, "info": terminal.Green, "warn": terminal.Yellow}

// Pretty lays a line out in columns, with its other fields in their order.
func Pretty(data []byte, paint func(terminal.Colour, string) string) string {
	line := parseLine(data)
	when, err := time.Parse(time.RFC3339, line.Time)
	if err != nil {
		return terminal.Line(string(data))
	}
	colour, known := levelColours[line.Level]
	if !known {
		colour = terminal.Red
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s %s %-22s", paint(terminal.Dim, when.Local().Format("15:04:05.000")),
		paint(colour, fmt.Sprintf("%-5s", terminal.Line(strings.ToUpper(line.Level)))), terminal.Line(line.Message))

	decoder := jsontext.NewDecoder(bytes.NewReader(objectIn(data)), jsontext.AllowDuplicateNames(true))
	_, _ = decoder.ReadToken() // the opening brace; after an error, PeekKind finds no key
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken() // the next read meets any error too
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		// The first three have columns, and the tag is the same on every line.
		if name == "time" || name == "ts" || name == "level" || name == "msg" || name == "tag" {
			continue
		}
		text := string(value)
		if bare := strings.Trim(text, `"`); bare != "" && !strings.ContainsAny(bare, ` "\=`) {
			text = bare
		}
		fmt.Fprintf(&out, " %s%s", paint(terminal.Cyan, terminal.Line(name)+"="), terminal.Line(text))
	}
	return strings.TrimRight(out.String(), " ")
}
