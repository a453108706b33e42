package terminal

import (
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestWrapBreaksNoWordOrCommand(t *testing.T) {
	const text = "café is here: run `a b c`, or /a/very/long/path\n  1) kept"
	check.Same(t, Wrap(text, 12), "café is\nhere: run\n`a b c`, or\n/a/very/long/path\n  1) kept")
	check.Same(t, Wrap(text, 0), text)
}
