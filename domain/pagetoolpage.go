package domain

import (
	"errors"
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// page is one connection to /tools, with the calls that it has yet to answer.
type page struct {
	id        string
	send      func(message []byte)
	lastFocus int64                             // higher for a page that had the focus later, and 0 if it never had
	pending   map[string]func([]Content, error) // each call's done, by call id
}

// receiveResult finishes the call that a "result" message answers. A malformed result fails
// its call, and the error is returned for the page.
func (p *page) receiveResult(message rawjson.Object) error {
	callID := message.Get("callId").Text()
	if callID == "" {
		return errors.New(`a result needs its "callId"`)
	}
	ok, value := message.Get("ok"), message.Get("value")
	switch {
	case !ok.IsBool():
		return p.refuseResult(callID, errors.New(`a result needs "ok", true or false`))
	case !ok.IsTrue():
		p.finishCall(callID, nil, pageError(message.Get("error")))
	case !message.Get("content").Absent():
		content, err := contentOf(message.Get("content"))
		if err != nil {
			return p.refuseResult(callID, err)
		}
		p.finishCall(callID, content, nil)
	case value == nil:
		p.finishCall(callID, []Content{{Type: "text", Text: "null"}}, nil)
	default:
		p.finishCall(callID, []Content{{Type: "text", Text: string(value)}}, nil)
	}
	return nil
}

func (p *page) refuseResult(callID string, cause error) error {
	p.finishCall(callID, nil, resultRefused(cause))
	return cause
}

// finishCall passes a call's outcome to its caller. It does nothing if this page has no such
// call waiting, as when a result is late, repeated, or for another page's call.
func (p *page) finishCall(callID string, content []Content, err error) {
	if done := p.pending[callID]; done != nil {
		delete(p.pending, callID)
		done(content, err)
	}
}

func (p *page) failAllCalls(err error) {
	for callID := range p.pending {
		p.finishCall(callID, nil, err)
	}
}

func resultRefused(cause error) error { return fmt.Errorf("the page's result was refused: %w", cause) }

func pageError(detail rawjson.Value) error {
	switch {
	case detail.Absent():
		return errors.New("the page's tool failed, and gave no reason")
	case detail.IsString():
		return fmt.Errorf("the page's tool failed: %s", detail.Text())
	}
	return fmt.Errorf("the page's tool failed: %s", detail)
}

func contentOf(blocks rawjson.Value) ([]Content, error) {
	var content []Content
	if err := DecodeJSON(blocks, &content); err != nil {
		return nil, fmt.Errorf(`"content" must be an array of text and base64 image blocks: %w`, err)
	}
	for _, block := range content {
		if block.Type != "text" && block.Type != "image" {
			return nil, fmt.Errorf(`a "content" block is text or image, not %.40q`, block.Type)
		}
	}
	return content, nil
}
