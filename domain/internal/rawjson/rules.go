package rawjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is how deeply a relayed value may nest.
const maxDepth = 256

func tooDeepError() error {
	return fmt.Errorf("nested more than the limit of %d levels deep", maxDepth)
}

// Lenient accepts what JSON.parse accepts: the last of two equal keys wins, and
// an escaped half of a surrogate pair is allowed. It would also let invalid
// bytes through, so input passes [Clean] first.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Clean drops a byte-order mark and refuses invalid UTF-8.
func Clean(data []byte) ([]byte, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("not valid UTF-8")
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}

// CheckRelayable refuses a value that a page must not be sent: one that is not valid JSON in
// UTF-8, or is nested too deeply. An empty value passes.
func CheckRelayable(value []byte) error {
	if len(value) > 0 && (!utf8.Valid(value) || !jsontext.Value(value).IsValid(Lenient)) {
		return errors.New("not valid JSON")
	}
	return checkDepth(value)
}

// checkDepth refuses valid JSON that nests deeper than maxDepth.
func checkDepth(valid []byte) error {
	// Each level takes two brackets, so a short value cannot be too deep.
	if len(valid) <= 2*maxDepth || valid[0] == '"' {
		return nil
	}
	depth, inString := 0, false
	for i := 0; i < len(valid); i++ {
		switch c := valid[i]; {
		case c == '\\':
			i++ // skip the escaped character
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			depth++
			if depth > maxDepth {
				return tooDeepError()
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil
}

// IsStrict reports whether value is JSON with no repeated key and no half of a surrogate pair.
func IsStrict(value []byte) bool { return jsontext.Value(value).IsValid() }

// Explain rewords a decoding error for the sender of the JSON.
func Explain(err error) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONKind != 0 {
		if wrong.JSONPointer == "" {
			return fmt.Errorf("%s is not the expected JSON here", kindNames[wrong.JSONKind])
		}
		return fmt.Errorf("%.200q cannot be %s", wrong.JSONPointer[1:], kindNames[wrong.JSONKind])
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if strings.Count(string(syntax.JSONPointer), "/") > maxDepth {
			return tooDeepError()
		}
		return fmt.Errorf("not valid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("not valid JSON: it is empty")
	}
	return fmt.Errorf("not valid JSON: %w", err)
}

var kindNames = map[jsontext.Kind]string{
	'"': "a string", '0': "that number", 't': "a boolean", 'f': "a boolean", 'n': "null", '[': "an array", '{': "an object",
}
