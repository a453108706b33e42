package mask

import (
	"bytes"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON masks a JSON text, or several in a row, so that it stays JSON. Every byte that is no part of a masked
// value stays as it is. Anything else is masked as text.
func (m *Masker) JSON(data []byte) []byte {
	if m == nil {
		return data
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var masked []byte
	copied := 0
	open := []container{{}}
	for {
		kind, inside := decoder.PeekKind(), &open[len(open)-1]
		if kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err == io.EOF {
				return append(masked, data[copied:]...)
			} else if err != nil {
				return []byte(m.Text(string(data)))
			}
			switch kind {
			case '{':
				open = append(open, container{})
			case '[':
				open = append(open, container{member: inside.member})
			case '}', ']':
				open = open[:len(open)-1]
			}
			continue
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			return []byte(m.Text(string(data)))
		}
		text := string(raw)
		if kind == '"' {
			unquoted, _ := jsontext.AppendUnquote(nil, raw) // invalid UTF-8 is replaced, and then reported
			text = string(unquoted)
		}
		of, count := decoder.StackIndex(decoder.StackDepth())
		if changed := m.Text(inside.mask(text, of, count)); changed != text {
			end := int(decoder.InputOffset())
			masked, _ = jsontext.AppendQuote(append(masked, data[copied:end-len(raw)]...), changed)
			copied = end
		}
	}
}

// container is what the earlier parts of an object or an array say about its next value.
type container struct {
	member string // the name of the object's present member, or of the member that the array is
	label  string // the "name" of an object that has a "value" too, or the first of a pair in an array
}

// mask takes the container's next string or number, which is its count-th token, and masks it by its name.
func (c *container) mask(text string, of jsontext.Kind, count int64) string {
	member := strings.ToLower(c.member)
	switch {
	case of == '{' && count%2 == 1:
		c.member = text
		return text
	case of == '{' && (member == "name" || member == "key"), of == '[' && count == 1:
		c.label = text
	case of == '{' && member == "value":
		text = valueAfter(c.label+`": "`, text)
	case of == '[' && count == 2:
		text = valueAfter(c.label+`", "`, text)
	}
	return valueAfter(c.member+`": "`, text)
}

// valueAfter masks a value as it would be masked in a line, after its name and an opening quote.
func valueAfter(lead, value string) string {
	if len(lead) > window {
		return value
	}
	// Spaces keep the value's length, and keep its own quotes from ending it.
	line := lead + strings.NewReplacer(`"`, " ", `\`, "/").Replace(value)
	var secrets []span
	rules().keywords.each(lead, func(at int, word keyword) {
		if word.announces != isInName {
			return
		}
		if secret := valueOf(line, nameAround(line, at)); secret.start >= len(lead) {
			secrets = append(secrets, secret.after(-len(lead)))
		}
	})
	return hide(value, secrets)
}
