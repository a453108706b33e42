package pagetools

import (
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// page is one connection to /tools, with the calls that it has yet to answer.
type page struct {
	id        string
	origin    string
	send      func(message []byte)
	lastFocus int64                                    // higher for a page that had the focus later, and 0 if it never had
	pending   map[string]func([]domain.Content, error) // each call's done, by call id
}

// finishCall passes a call's outcome to its caller. It does nothing if this page has no such
// call waiting, as when a result is late, repeated, or for another page's call.
func (p *page) finishCall(callID string, content []domain.Content, err error) {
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

// handOver lets a call outlive its page's connection, until it is answered or cancelled.
func (d *Directory) handOver(from *page, callID string) {
	if done := from.pending[callID]; done != nil {
		delete(from.pending, callID)
		d.handedOver[callID] = done
	}
}

// takeOver gives a call that was handed over to a page that names it. No other page was told its id.
func (d *Directory) takeOver(to *page, callID string) {
	if done := d.handedOver[callID]; done != nil {
		delete(d.handedOver, callID)
		to.pending[callID] = done
	}
}

// focus ranks a page by when it had the focus, in milliseconds since 1970, which keeps the
// order of pages that reconnect. A page that gives no such time ranks above all so far.
func (d *Directory) focus(p *page, at rawjson.Value) {
	const exactBits = 54 // with the sign, what a JavaScript number holds; counting on from there cannot overflow
	rank, err := strconv.ParseInt(string(at), 10, exactBits)
	if err != nil || rank <= 0 {
		rank = d.lastFocus + 1
	}
	p.lastFocus = rank
	d.lastFocus = max(d.lastFocus, rank)
}
