package domain

// page is one connection to /tools, with the calls that it has yet to answer.
type page struct {
	id        string
	send      func(message []byte)
	lastFocus int64                             // higher for a page that had the focus later, and 0 if it never had
	pending   map[string]func([]Content, error) // each call's done, by call id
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
