package domain

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// DecodeJSON reads data into target by the protocol's rules: keys are
// case-sensitive, unknown keys are ignored, a byte-order mark is skipped and
// invalid UTF-8 is refused. Its errors are worded for the sender.
func DecodeJSON(data []byte, target any) error {
	data, err := rawjson.Clean(data)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, target, rawjson.Lenient); err != nil {
		return rawjson.Explain(err)
	}
	return nil
}

var byteOrderMarks = map[string]string{"\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"}

// DecodeText turns data in the named charset into UTF-8, which is also the
// default. A byte-order mark overrides the name and is dropped. Text that is
// not valid in its charset is an error. The result may share memory with data.
func DecodeText(data []byte, charset string) ([]byte, error) {
	for mark, name := range byteOrderMarks {
		if rest, found := bytes.CutPrefix(data, []byte(mark)); found {
			data, charset = rest, name
			break
		}
	}
	switch strings.ToLower(charset) {
	case "", "utf-8", "utf8", "us-ascii":
		if !utf8.Valid(data) {
			return nil, errNotUTF8
		}
		return data, nil
	}
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, fmt.Errorf("the charset %.50q is unknown", charset)
	}
	text, err := encoding.NewDecoder().Bytes(data)
	// A decoder gives no error for bytes that it cannot read: it puts U+FFFD in their place.
	// To tell that from a U+FFFD that was really sent, encode the text again and compare.
	if err == nil && bytes.ContainsRune(text, utf8.RuneError) {
		if again, _ := encoding.NewEncoder().Bytes(text); !bytes.Equal(again, data) {
			err = errNotUTF8
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the text is not valid %s", strings.ToUpper(charset))
	}
	return text, nil
}

var errNotUTF8 = errors.New("the text is not valid UTF-8")
