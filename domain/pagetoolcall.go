package domain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// ToolCall asks a page to run a tool. NS and ClientID narrow the choice of page.
type ToolCall struct {
	Name     string
	NS       string
	ClientID string
	Args     json.RawMessage
	// Timeout is 60 seconds if zero, and at most 10 minutes.
	Timeout time.Duration
}

// Content is one block of a tool's result: text, or an image.
type Content struct {
	// Type is "text" or "image".
	Type     string `json:"type"`
	Text     string `json:"text,omitzero"`
	Data     []byte `json:"data,omitzero"`
	MIMEType string `json:"mimeType,omitzero"`
}

// ToolRoute is the registration that a call goes to.
type ToolRoute struct {
	offer *offer
	tool  int
}

// Route picks the registration for a call. If there is none while its page may
// be reloading, retryUntil says how long it is worth asking again.
func (d *PageToolDirectory) Route(call ToolCall, now time.Time) (route ToolRoute, retryUntil time.Time, err error) {
	d.forgetDeparted(now)
	left := matching(d.departed, call)
	candidates := matching(d.offers, call)
	if call.ClientID != "" && len(left) > 0 {
		// A page that reloads comes back under a new id.
		gone := left[0].offer
		candidates = slices.DeleteFunc(matching(d.offers, ToolCall{Name: call.Name, NS: gone.NS}), func(r ToolRoute) bool {
			return r.offer.URL != gone.URL || r.offer.since.Before(gone.leftAt)
		})
	}
	if len(candidates) == 0 {
		if len(left) > 0 {
			retryUntil = left[len(left)-1].offer.leftAt.Add(reloadGrace)
		}
		return ToolRoute{}, retryUntil, d.noMatch(call)
	}
	slices.SortStableFunc(candidates, func(a, b ToolRoute) int { return cmp.Compare(b.offer.page.focus, a.offer.page.focus) })
	if len(candidates) > 1 && candidates[0].offer.page.focus == candidates[1].offer.page.focus {
		return ToolRoute{}, time.Time{}, ambiguous(call, candidates)
	}
	return candidates[0], time.Time{}, nil
}

// Check validates a call's arguments. It may run beside the directory's methods.
func (r ToolRoute) Check(args json.RawMessage) error {
	if err := rawjson.CheckRelayable(args); err != nil {
		return fmt.Errorf("bad arguments: %w", err)
	}
	if schema := r.offer.schemas[r.tool]; schema != nil {
		if err := schema.Validate(args); err != nil {
			return fmt.Errorf("the arguments do not fit the tool's inputSchema: %w", err)
		}
	}
	return nil
}

// Call sends a call along its route, and reports false if the page has left
// meanwhile. done is called at most once; it must not block or call the directory.
func (d *PageToolDirectory) Call(route ToolRoute, callID string, args json.RawMessage, done func([]Content, error)) bool {
	to := route.offer.page
	if d.pages[to.id] != to {
		return false
	}
	to.pending[callID] = done
	to.send(pageMessage("call", 64+len(args)).String("callId", callID).String("ns", route.offer.NS).
		String("name", route.offer.Tools[route.tool].Name).Raw("args", args).End())
	return true
}

// Cancel tells the page to stop a call that it has not answered. Its result is then ignored.
func (d *PageToolDirectory) Cancel(route ToolRoute, callID string) {
	if to := route.offer.page; to.pending[callID] != nil {
		delete(to.pending, callID)
		to.send(pageMessage("cancel", 0).String("callId", callID).End())
	}
}

func matching(offers []*offer, call ToolCall) []ToolRoute {
	var routes []ToolRoute
	for _, o := range offers {
		if call.NS != "" && call.NS != o.NS || call.ClientID != "" && call.ClientID != o.ClientID {
			continue
		}
		if i := slices.IndexFunc(o.Tools, func(tool PageTool) bool { return tool.Name == call.Name }); i >= 0 {
			routes = append(routes, ToolRoute{o, i})
		}
	}
	return routes
}

func (d *PageToolDirectory) noMatch(call ToolCall) error {
	if len(d.offers) == 0 {
		return fmt.Errorf("no page offers %.100q: no page with tools is connected", call.Name)
	}
	var known strings.Builder
	for _, o := range d.offers {
		fmt.Fprintf(&known, "\nns %.100q, clientId %s:", o.NS, o.ClientID)
		for _, tool := range o.Tools {
			fmt.Fprintf(&known, " %.100q", tool.Name)
		}
	}
	return fmt.Errorf("no page that matches offers %.100q. These exist:%s", call.Name, cut(known.String(), 16<<10))
}

func ambiguous(call ToolCall, candidates []ToolRoute) error {
	var choices strings.Builder
	for _, r := range candidates {
		fmt.Fprintf(&choices, "\nclientId %s, ns %.100q, url %.200q", r.offer.ClientID, r.offer.NS, r.offer.URL)
	}
	return fmt.Errorf("several pages offer %.100q. Use page_tools_call with the clientId and ns of one:%s", call.Name, choices.String())
}

// result ignores an answer that is late, repeated or not this page's to give.
func (p *page) result(message rawjson.Object) error {
	callID := message.Get("callId").Text()
	if callID == "" {
		return errors.New(`a result needs its "callId"`)
	}
	ok, value := message.Get("ok"), message.Get("value")
	switch {
	case !ok.IsBool():
		return p.refuseResult(callID, errors.New(`a result needs "ok", true or false`))
	case !ok.IsTrue():
		p.settle(callID, nil, pageError(message.Get("error")))
	case !message.Get("content").Absent():
		content, err := contentOf(message.Get("content"))
		if err != nil {
			return p.refuseResult(callID, err)
		}
		p.settle(callID, content, nil)
	case value == nil:
		p.settle(callID, []Content{{Type: "text", Text: "null"}}, nil)
	default:
		p.settle(callID, []Content{{Type: "text", Text: string(value)}}, nil)
	}
	return nil
}

func (p *page) refuseResult(callID string, cause error) error {
	p.settle(callID, nil, resultRefused(cause))
	return cause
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

func (p *page) settle(callID string, content []Content, err error) {
	if done := p.pending[callID]; done != nil {
		delete(p.pending, callID)
		done(content, err)
	}
}

func (p *page) failAll(err error) {
	for callID := range p.pending {
		p.settle(callID, nil, err)
	}
}
