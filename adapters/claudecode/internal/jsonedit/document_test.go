package jsonedit_test

import (
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestAppendFollowsTheFilesOwnStyle(t *testing.T) {
	for before, after := range map[string]string{
		"":                               "{\n  \"a\": [\n    1\n  ]\n}\n",
		"\ufeff \r\n":                    "\ufeff{\r\n  \"a\": [\r\n    1\r\n  ]\r\n}\r\n",
		"{\n    \"z\": 0\n}":             "{\n    \"z\": 0,\n    \"a\": [\n        1\n    ]\n}",
		"{\n\t\"a\": null\n}\n":          "{\n\t\"a\": [\n\t\t1\n\t]\n}\n",
		"{\n \"a\": 0,\n \"a\": []\n}\n": "{\n \"a\": 0,\n \"a\": [\n  1\n ]\n}\n",
	} {
		document := check.Must(jsonedit.Parse([]byte(before)))
		check.OK(t, document.Append(1, "a"))
		check.Same(t, string(document.Bytes()), after)
	}
}

// An edit adds its value, and leaves a document that still parses.
func FuzzAppend(f *testing.F) {
	f.Add([]byte("\ufeff{\r\n\t\"a\": {\"b\": [0], \"\\u0062\": null}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		document, err := jsonedit.Parse(data)
		if err != nil || document.Append("new", "a", "b") != nil {
			return
		}
		var added []any
		if check.Must(jsonedit.Parse(document.Bytes())).Decode(&added, "a", "b") {
			check.Same(t, added[len(added)-1], "new")
		}
	})
}
