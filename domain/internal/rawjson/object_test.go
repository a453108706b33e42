package rawjson

import (
	"bytes"
	"encoding/json"
	"testing"
)

// Parse, with its shortcut for plain objects, must agree with the standard library.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"v":1,"a":"é","b":true}`, `{"a":10}`, `{"a":"\n","a":[{}]} `, `{"a":1,}`, `{"a":truex}`, `{}`, `{"a":1}}`, `{"a"`, `null`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		clean, err := Clean(data)
		var want map[string]json.RawMessage
		valid := err == nil && json.Unmarshal(clean, &want) == nil && want != nil
		got, err := Parse(data, nil)
		if (err == nil) != valid && bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxDepth {
			t.Fatalf("Parse(%q): %v, and valid is %v", data, err, valid)
		}
		for name, value := range want {
			if err == nil && !bytes.Equal(got.Get(name), value) {
				t.Fatalf("Parse(%q) has %s for %q, want %s", data, got.Get(name), name, value)
			}
		}
	})
}
