package domain

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// Prompt is one event as the host receives it.
type Prompt struct {
	ID      string            `json:"prompt_id"`
	Content string            `json:"content"`
	Meta    map[string]string `json:"meta"`
}

// Tag returns the prompt as Claude Code shows a push to the model. Neither meta nor text can end the tag.
func (p Prompt) Tag() string {
	var tag strings.Builder
	tag.WriteString(`<channel source="aiui"`)
	for _, key := range slices.Sorted(maps.Keys(p.Meta)) {
		fmt.Fprintf(&tag, ` %s="%s"`, key, attributeEscapes().Replace(p.Meta[key]))
	}
	return tag.String() + ">\n" + tagEnd().ReplaceAllString(p.Content, `<\$1`) + "\n</channel>"
}

var (
	attributeEscapes = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;")
	})
	tagEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<(?i)(/channel)`) })
)

// Draft is a prompt that is being put together. It is not safe for concurrent use.
type Draft interface {
	// Write appends UTF-8 text, all of it or none. A character may span two writes.
	io.Writer
	// Attach adds a file. The name is a label; an empty media type is worked out from the content.
	Attach(name, mediaType string) (io.Writer, error)
	// Seal completes the prompt. After an error the draft's text is as it was.
	Seal(Submission) error
	// Send delivers the sealed prompt and returns its id, with [ErrPending] too.
	// After that error or [ErrUnavailable], calling it again never delivers twice.
	Send() (id string, err error)
	// Queued reports whether Send left the prompt waiting in the server's queue.
	Queued() bool
	// Discard frees the draft, and removes its files unless the prompt went out.
	Discard()
}

// Submission is what completes a [Draft].
type Submission struct {
	// Text follows what was written to the draft.
	Text string
	// Meta is the sender's own, and must pass [Submission.Check].
	Meta map[string]string
	// ExpectsReply asks the model to answer with the reply tool.
	ExpectsReply bool
	// IdempotencyKey makes a repeat return the first prompt's id and send nothing.
	IdempotencyKey string
	// Now has the prompt join the running turn, and not wait for one of its own.
	Now bool
	// TabID is the id of the browser tab that sent it, or "".
	TabID string
	// Schema, if set, is a JSON Schema that the answer must fit. It implies ExpectsReply.
	Schema []byte
}

const (
	maxMetaKeys       = 64
	maxMetaKeyBytes   = 256
	maxMetaValueBytes = 16 << 10
	maxKeyBytes       = 256
	maxSchemaBytes    = 64 << 10
)

// Check refuses meta that the host would drop or that only the server may set,
// naming the key, and an idempotency key or a schema that is too long.
func (s Submission) Check() error {
	if err := checkKey(s.IdempotencyKey); err != nil {
		return err
	}
	if len(s.Schema) > maxSchemaBytes {
		return fmt.Errorf("the schema may be %s", units.Bytes(maxSchemaBytes))
	}
	if len(s.Meta) > maxMetaKeys {
		return fmt.Errorf("meta may have %d keys, and has %d", maxMetaKeys, len(s.Meta))
	}
	for key, value := range s.Meta {
		switch {
		case len(key) > maxMetaKeyBytes:
			return fmt.Errorf("meta key %.40q… is too long: a key may be %s", key, units.Bytes(maxMetaKeyBytes))
		case !isIdentifier(key):
			return fmt.Errorf("meta key %q must be letters, digits and underscores, and not start with a digit", key)
		case isReserved(key):
			return fmt.Errorf("meta key %q is reserved for the channel", key)
		case len(value) > maxMetaValueBytes:
			return fmt.Errorf("meta key %q is too long: a value may be %s", key, units.Bytes(maxMetaValueBytes))
		case !utf8.ValidString(value):
			return fmt.Errorf("meta key %q has a value that is not valid UTF-8", key)
		}
	}
	return nil
}

func checkKey(idempotencyKey string) error {
	if len(idempotencyKey) > maxKeyBytes {
		return overLimit("an idempotency key may be %s", units.Bytes(maxKeyBytes))
	}
	return nil
}

func isReserved(key string) bool {
	switch key {
	case "source", "kind", "prompt_id", "reply", "page_origin":
		return true
	}
	return strings.HasPrefix(key, "file_")
}

func isIdentifier(key string) bool {
	for i, c := range key {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return key != ""
}
