package domain_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestDecodeText(t *testing.T) {
	for _, c := range []struct{ data, charset, want string }{
		{"caf\xc3\xa9\r\n", "", "café\r\n"},
		{"\xef\xbb\xbfcafé", "iso-8859-1", "café"},
		{"\xff\xfe\xe9\x00\x3d\xd8\x42\xde", "", "é🙂"},
		{"\xfe\xff\x00\xe9\xff\xfd", "utf-8", "é\ufffd"},
		{"caf\xe9 \x80", "Windows-1252", "café €"},
		{"\x93\xfa\x96\x7b", "shift_jis", "日本"},
	} {
		text, err := domain.DecodeText([]byte(c.data), c.charset)
		check.OK(t, err)
		check.Same(t, string(text), c.want)
	}
	for _, c := range []struct{ data, charset, cause string }{
		{"caf\xe9", "", "UTF-8"},
		{"caf\xe9", "unicode-1-1-utf-8", "not valid"},
		{"\xff\xfe\x3d\xd8", "", "UTF-16LE"},
		{"\xff\xfea\x00b", "", "UTF-16LE"},
		{"\x93", "shift_jis", "SHIFT_JIS"},
		{"x", "klingon", "unknown"},
	} {
		_, err := domain.DecodeText([]byte(c.data), c.charset)
		check.Mentions(t, err, c.cause)
	}
}

func TestLimitMeta(t *testing.T) {
	meta := map[string]string{}
	for i := range 64 {
		meta["_k"+strconv.Itoa(i)] = strings.Repeat("v", 16<<10)
	}
	check.OK(t, domain.Submission{Meta: meta}.Check())
	meta["_k0"] += "v"
	check.Mentions(t, domain.Submission{Meta: meta}.Check(), "_k0", "16 KiB")
	meta["one_more"] = ""
	check.Mentions(t, domain.Submission{Meta: meta}.Check(), "64 keys")
}

func TestMetaKeysAreRefusedByName(t *testing.T) {
	for _, key := range []string{"run-id", "1st", "é", "", "source", "kind", "prompt_id", "reply", "file_path_2"} {
		check.Mentions(t, domain.Submission{Meta: map[string]string{key: "x"}}.Check(), strconv.Quote(key))
	}
}
