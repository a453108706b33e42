package app_test

import (
	"errors"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestDictation(t *testing.T) {
	decoder := &fake.MediaDecoder{}
	r := start(t, app.Config{MediaDecoder: decoder})
	dictate := func(body, contentType string) answer { return r.post("/transcribe", body, "Content-Type", contentType) }
	check.Mentions(t, dictate("sound", "audio/webm"), "Not Implemented", "aiui-claude-channel voice")

	decoder.Hear(" Move it left.\n")
	check.Mentions(t, r.get("/health"), `"transcribe":true`)
	wantOK(t, dictate("sound", "audio/webm"), `{"ok":true,"text":"Move it left."}`)
	check.Mentions(t, dictate("", "audio/webm"), "Bad Request", "empty")
	check.Mentions(t, dictate("--B", "multipart/form-data; boundary=B"), "Unsupported Media Type", "--data-binary")
	decoder.Hear("")
	wantOK(t, dictate("silence", "audio/webm"), `{"ok":true,"text":""}`)
	decoder.Fail(errors.New("out of memory"))
	check.Mentions(t, dictate("sound", "audio/webm"), "Unprocessable", "there is no transcript: out of memory")
	check.Same(t, r.holdings(), holdings{})
}
