// Package jsonedit changes a JSON file by splicing, so that every byte it was
// not asked to change stays: key order, spacing, line ends and a byte-order mark.
package jsonedit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	byteOrderMark = "\ufeff"
	space         = " \t\r\n"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Document is a file that holds one JSON object.
type Document struct {
	text            []byte
	start           int    // where the object begins in text
	newline, indent string // the file's own style, which added text follows
}

// Parse reads a file's content. An empty file is an empty object.
func Parse(data []byte) (*Document, error) {
	body := bytes.TrimLeft(bytes.TrimPrefix(data, []byte(byteOrderMark)), space)
	d := &Document{text: bytes.Clone(data), start: len(data) - len(body), newline: "\n", indent: "  "}
	if bytes.Contains(data, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(body) == 0 {
		d.text = bytes.TrimRight(d.text, space)
		d.start = len(d.text)
		d.text = append(d.text, "{}"+d.newline...)
		return d, nil
	}
	if err := domain.DecodeJSON(data, new(jsontext.Value)); err != nil {
		return nil, err
	}
	if body[0] != '{' {
		return nil, errors.New("not a JSON object")
	}
	// The second line shows how the file indents one level.
	if _, next, found := bytes.Cut(body, []byte("\n")); found {
		if indent := leadingSpace(bytes.TrimLeft(next, "\r\n")); indent != "" {
			d.indent = indent
		}
	}
	return d, nil
}

// Bytes returns the file's content as it now is.
func (d *Document) Bytes() []byte { return d.text }

// Decode reads the value at path into target, and reports whether there is one that fits it.
func (d *Document) Decode(target any, path ...string) bool {
	at, depth := d.locate(path)
	return depth == len(path) && !d.isNull(at) && domain.DecodeJSON(d.text[at.from:at.to], target) == nil
}

// Set puts value at path, whose elements are keys or array indexes, and creates the objects on the way.
func (d *Document) Set(value any, path ...string) error {
	at, depth := d.locate(path)
	if depth == len(path) || d.isNull(at) {
		d.splice(at, d.format(nested(value, path[depth:]), d.indentAt(at.from)))
		return nil
	}
	if d.text[at.from] != '{' {
		return fmt.Errorf("%q is not an object", strings.Join(path[:depth], "."))
	}
	d.insert(at, d.format(path[depth], "")+": ", nested(value, path[depth+1:]))
	return nil
}

// Append adds value to the array at path, which it creates if need be.
func (d *Document) Append(value any, path ...string) error {
	at, depth := d.locate(path)
	if depth < len(path) || d.isNull(at) {
		return d.Set([]any{value}, path...)
	}
	if d.text[at.from] != '[' {
		return fmt.Errorf("%q is not an array", strings.Join(path, "."))
	}
	d.insert(at, "", value)
	return nil
}

// Remove takes out the value at path, with its key and its line, and then each object or array
// on the way that this leaves empty, but for the document itself. It reports whether there was one.
func (d *Document) Remove(path ...string) bool {
	at, depth := d.locate(path)
	if depth < len(path) || len(path) == 0 {
		return false
	}
	parent, _ := d.locate(path[:len(path)-1])
	at.from = d.elementStart(parent, at)
	before, after := len(bytes.TrimRight(d.text[:at.from], space)), len(d.text)-len(bytes.TrimLeft(d.text[at.to:], space))
	switch {
	case d.text[before-1] == ',':
		d.splice(span{before - 1, at.to}, "")
	case d.text[after] == ',':
		d.splice(span{at.from, len(d.text) - len(bytes.TrimLeft(d.text[after+1:], space))}, "")
	default:
		d.splice(span{before, after}, "")
		d.Remove(path[:len(path)-1]...)
	}
	return true
}

// elementStart returns where a value's element begins: at its key, if it has one.
func (d *Document) elementStart(parent, value span) int {
	decoder := jsontext.NewDecoder(bytes.NewReader(d.text[parent.from:parent.to]), lenient)
	_, _ = decoder.ReadToken() // the document is valid
	start := value.from
	for d.text[parent.from] == '{' && parent.from+int(decoder.InputOffset()) < value.to {
		key, _ := decoder.ReadValue()
		start = parent.from + int(decoder.InputOffset()) - len(key)
		_ = decoder.SkipValue()
	}
	return start
}

// span is where a value lies in a document's text.
type span struct{ from, to int }

func (d *Document) isNull(at span) bool { return d.text[at.from] == 'n' }

// locate follows path as far as it exists. It returns the last value that it reached, and how
// many elements of path led there.
func (d *Document) locate(path []string) (at span, depth int) {
	at = span{d.start, len(bytes.TrimRight(d.text, space))}
	for ; depth < len(path); depth++ {
		child, found := d.child(at, path[depth])
		if !found {
			break
		}
		at = child
	}
	return at, depth
}

// child finds a key in an object, or an index in an array. Of two equal keys it takes the
// last, as Claude Code does.
func (d *Document) child(parent span, name string) (child span, found bool) {
	decoder := jsontext.NewDecoder(bytes.NewReader(d.text[parent.from:parent.to]), lenient)
	kind := d.text[parent.from]
	if _, err := decoder.ReadToken(); err != nil || (kind != '{' && kind != '[') {
		return child, false
	}
	// The document is valid, so a read fails only at the end of the parent.
	for index := 0; ; index++ {
		key := strconv.Itoa(index)
		if kind == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return child, found
			}
			key = token.String()
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return child, found
		}
		if key == name {
			end := parent.from + int(decoder.InputOffset())
			child, found = span{end - len(value), end}, true
		}
	}
}

// insert adds an element on a line of its own at the end of an object or array. prefix is the
// quoted key and its colon for an object, and empty for an array.
func (d *Document) insert(container span, prefix string, value any) {
	closing := container.to - 1
	last := len(bytes.TrimRight(d.text[:closing], space))
	outer := d.indentAt(container.from)
	element := d.newline + outer + d.indent + prefix + d.format(value, outer+d.indent)
	if last > container.from+1 { // the container is not empty
		element = "," + element
	}
	if !bytes.Contains(d.text[last:closing], []byte("\n")) {
		element += d.newline + outer
	}
	d.splice(span{last, last}, element)
}

func (d *Document) splice(at span, text string) {
	d.text = slices.Concat(d.text[:at.from], []byte(text), d.text[at.to:])
}

func (d *Document) format(value any, indent string) string {
	// Callers give strings, and structs, maps and slices of them, which always encode.
	text, _ := json.Marshal(value, lenient, json.Deterministic(true), jsontext.WithIndent(d.indent))
	return strings.ReplaceAll(string(text), "\n", d.newline+indent)
}

func (d *Document) indentAt(offset int) string {
	return leadingSpace(d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1:])
}

func leadingSpace(line []byte) string {
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// nested wraps value in one object for each key of path.
func nested(value any, path []string) any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value
}
