package pagetools

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// result is how a call ended.
type result struct {
	callID  string
	content []domain.Content
	err     error
}

// readResult reads a "result" message. A malformed one fails its call, and refusal is for the page.
func readResult(message rawjson.Object) (r result, refusal error) {
	r.callID = message.Get("callId").Text()
	ok, value := message.Get("ok"), message.Get("value")
	switch {
	case r.callID == "":
		refusal = errors.New(`a result needs its "callId"`)
	case !ok.IsBool():
		refusal = errors.New(`a result needs "ok", true or false`)
	case !ok.IsTrue():
		r.err = pageError(message.Get("error"))
	case !message.Get("content").Absent():
		r.content, refusal = contentOf(message.Get("content"))
	case value == nil:
		r.content = []domain.Content{{Type: "text", Text: "null"}}
	default:
		r.content = []domain.Content{{Type: "text", Text: string(value)}}
	}
	if refusal != nil {
		r.err = resultRefused(refusal)
	}
	return r, refusal
}

func resultRefused(cause error) error {
	return fmt.Errorf("the tool ran, but the page's result was refused: %w", cause)
}

func pageError(detail rawjson.Value) error {
	switch {
	case detail.Absent():
		return errors.New("the page's tool failed, and gave no reason")
	case detail.IsString():
		return fmt.Errorf("the page's tool failed: %s", detail.Text())
	}
	return fmt.Errorf("the page's tool failed: %s", detail)
}

// contentOf fails only if no block can be read. The tool has run by now, so one
// that the model cannot be given must not cost it the others.
func contentOf(list rawjson.Value) ([]domain.Content, error) {
	var blocks []json.RawMessage
	if err := domain.DecodeJSON(list, &blocks); err != nil {
		return nil, fmt.Errorf(`"content" must be an array of blocks: %w`, err)
	}
	content := make([]domain.Content, len(blocks))
	unreadable := 0
	for i, block := range blocks {
		var err error
		content[i], err = readBlock(block)
		if err == nil {
			continue
		}
		unreadable++
		if unreadable == len(blocks) {
			return nil, err
		}
		content[i] = domain.Content{Type: "text", Text: fmt.Sprintf("[A block was left out: %v]", err)}
	}
	return content, nil
}

// readBlock passes on text and images. Any other kind, such as a resource_link, becomes its
// own JSON as text, unless it is base64, which would only fill the model's context.
func readBlock(block json.RawMessage) (content domain.Content, err error) {
	members := rawjson.Value(block).Object()
	switch kind := members.Get("type").Text(); {
	case kind == "":
		return content, errors.New(`a "content" block needs a "type"`)
	case kind == "text" || kind == "image":
		if err := domain.DecodeJSON(block, &content); err != nil {
			return content, fmt.Errorf(`a "content" block needs its text, or an image in base64: %w`, err)
		}
		return content, nil
	case kind == "audio" || !members.Get("resource").Object().Get("blob").Absent():
		return domain.Content{Type: "text", Text: fmt.Sprintf("[A block of type %.40q was left out: only text and images are passed on]", kind)}, nil
	}
	return domain.Content{Type: "text", Text: string(block)}, nil
}
