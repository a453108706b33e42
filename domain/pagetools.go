package domain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxToolsPerPage     = 1000
	maxDeclarationBytes = 16 << 20
	// maxToolListingBytes bounds the list of tools in the error for a call that matches none.
	maxToolListingBytes = 16 << 10
	// reloadGrace is how long the tools of a page that left are expected back.
	reloadGrace = 3 * time.Second
)

// PageToolsSummary is the page tools' part of [Health].
type PageToolsSummary struct {
	Clients    int `json:"clients"`
	Namespaces int `json:"namespaces"`
	Tools      int `json:"tools"`
}

// PageToolDirectory knows which page offers which tool, and pairs calls with
// their results. It is not safe for concurrent use.
type PageToolDirectory struct {
	nameLimit int
	pages     map[string]*page
	offers    []*offer // of connected pages, in order of arrival
	departed  []*offer // of pages that left within reloadGrace, and may be reloading
	lastFocus int64    // the highest of any page's lastFocus so far
	revision  int
	// handedOver has the done of each call whose page is reloading, by call id.
	handedOver map[string]func([]Content, error)
}

// NewPageToolDirectory returns an empty directory whose listed names have at most nameLimit characters.
func NewPageToolDirectory(nameLimit int) *PageToolDirectory {
	return &PageToolDirectory{nameLimit: nameLimit, pages: map[string]*page{}, handedOver: map[string]func([]Content, error){}}
}

// Join adds a page. send must not block or call the directory.
func (d *PageToolDirectory) Join(clientID string, send func(message []byte)) {
	d.pages[clientID] = &page{id: clientID, send: send, pending: map[string]func([]Content, error){}}
}

// Leave removes a page and fails its calls. Its tools stay listed until the time returned.
func (d *PageToolDirectory) Leave(clientID string, now time.Time) (expected time.Time) {
	leaver := d.pages[clientID]
	delete(d.pages, clientID)
	leaver.failAllCalls(errors.New("the page disconnected before it answered; the call may have run"))
	d.offers = slices.DeleteFunc(d.offers, func(o *offer) bool {
		if o.page == leaver {
			o.leftAt = now
			d.departed = append(d.departed, o)
			d.revision++
		}
		return o.page == leaver
	})
	return now.Add(reloadGrace)
}

// Receive handles a message from a page that has joined. A refusal is sent to that page, and returned.
func (d *PageToolDirectory) Receive(clientID string, message []byte, now time.Time) error {
	return d.Prepare(clientID, message)(now)
}

// Prepare splits [PageToolDirectory.Receive] in two. It reads the message, which for a large one
// takes long, and is safe to call while another goroutine uses the directory. apply does the
// rest, quickly, and is not. The message must not change until apply has returned.
func (d *PageToolDirectory) Prepare(clientID string, message []byte) (apply func(now time.Time) error) {
	var (
		offered   *offer
		schemaErr error
		answer    result
		focusedAt rawjson.Value
		handedID  string
	)
	kind, members, err := parsePageMessage(message, make(rawjson.Object, 0, 8))
	switch {
	case err != nil:
		// If this was a result, fail its call now rather than let it time out.
		answer = result{callID: rawjson.Leading(message).Get("callId").Text(), err: resultRefused(err)}
	case kind == "register":
		offered, err = readOffer(members, len(message))
		if err == nil {
			schemaErr = offered.compileSchemas()
		}
	case kind == "result":
		answer, err = readResult(members)
	case kind == "focus":
		focusedAt = members.Get("at")
	case kind == "handover":
		handedID = members.Get("callId").Text()
	}
	return func(now time.Time) error {
		from, refusal := d.pages[clientID], err
		switch {
		case offered != nil:
			// A schema that the host would reject keeps only its own tool off the list.
			refusal = cmp.Or(d.register(from, offered, now), schemaErr)
		case answer.callID != "":
			d.takeOver(from, answer.callID)
			from.finishCall(answer.callID, answer.content, answer.err)
		case handedID != "":
			d.handOver(from, handedID)
		case kind == "focus":
			d.focus(from, focusedAt)
		}
		if refusal != nil {
			from.send(errorMessage(refusal).End())
		}
		return refusal
	}
}

// handOver lets a call outlive its page's connection, until it is answered or cancelled.
func (d *PageToolDirectory) handOver(from *page, callID string) {
	if done := from.pending[callID]; done != nil {
		delete(from.pending, callID)
		d.handedOver[callID] = done
	}
}

// takeOver gives a call that was handed over to a page that names it. No other page was told its id.
func (d *PageToolDirectory) takeOver(to *page, callID string) {
	if done := d.handedOver[callID]; done != nil {
		delete(d.handedOver, callID)
		to.pending[callID] = done
	}
}

// focus ranks a page by when it had the focus, in milliseconds since 1970, which keeps the
// order of pages that reconnect. A page that gives no such time ranks above all so far.
func (d *PageToolDirectory) focus(p *page, at rawjson.Value) {
	const exactBits = 54 // with the sign, what a JavaScript number holds; counting on from there cannot overflow
	rank, err := strconv.ParseInt(string(at), 10, exactBits)
	if err != nil || rank <= 0 {
		rank = d.lastFocus + 1
	}
	p.lastFocus = rank
	d.lastFocus = max(d.lastFocus, rank)
}

// Refuse tells a page that a message was not taken. head is as much of the message's start as
// was read. Unless head shows that the message was not a result, the call that it names fails.
// If it names none, all the page's calls fail, since it could have answered any of them.
func (d *PageToolDirectory) Refuse(clientID string, head []byte, cause error) {
	from, leading := d.pages[clientID], rawjson.Leading(head)
	from.send(errorMessage(cause).End())
	if kind := leading.Get("type").Text(); kind != "" && kind != "result" {
		return
	}
	if callID := leading.Get("callId").Text(); callID != "" {
		from.finishCall(callID, nil, resultRefused(cause))
	} else {
		from.failAllCalls(resultRefused(cause))
	}
}

// Revision changes whenever a registration comes or goes.
func (d *PageToolDirectory) Revision() int { return d.revision }

// Registrations returns what connected pages offer, in order of arrival.
func (d *PageToolDirectory) Registrations() []Registration {
	registrations := make([]Registration, len(d.offers))
	for i, o := range d.offers {
		registrations[i] = o.Registration
	}
	return registrations
}

// Summary counts the pages that offer tools, their registrations and their tools.
func (d *PageToolDirectory) Summary() PageToolsSummary {
	summary, clients := PageToolsSummary{Namespaces: len(d.offers)}, map[*page]bool{}
	for _, o := range d.offers {
		clients[o.page] = true
		summary.Tools += len(o.Tools)
	}
	summary.Clients = len(clients)
	return summary
}

// Listed returns the tools of connected pages, and of those that may be
// reloading, sorted by name. Where pages share a tool, the first to arrive describes it.
func (d *PageToolDirectory) Listed(now time.Time) []ListedTool {
	d.forgetDeparted(now)
	var listed []ListedTool
	taken := map[string]bool{}
	for _, o := range slices.Concat(d.offers, d.departed) {
		for i, tool := range o.Tools {
			name := listedName(o.NS, tool.Name, d.nameLimit)
			if o.schemas[i] == nil || taken[name] {
				continue
			}
			taken[name] = true
			listed = append(listed, ListedTool{
				Name: name, Description: units.Head(tool.Description, maxDescriptionBytes), InputSchema: o.schemas[i].JSON,
				NS: o.NS, PageName: tool.Name,
			})
		}
	}
	slices.SortFunc(listed, func(a, b ListedTool) int { return cmp.Compare(a.Name, b.Name) })
	return listed
}

// Route picks the registration for a call. If there is none while its page may
// be reloading, retryUntil says how long it is worth asking again.
func (d *PageToolDirectory) Route(call ToolCall, now time.Time) (route ToolRoute, retryUntil time.Time, err error) {
	d.forgetDeparted(now)
	left := matchingRoutes(d.departed, call)
	candidates := matchingRoutes(d.offers, call)
	if call.ClientID != "" && len(left) > 0 {
		// The page that the call names has left. One that reloads comes back under a new id,
		// so look for the same namespace at the same URL, registered since it left.
		gone := left[0].offer
		candidates = slices.DeleteFunc(matchingRoutes(d.offers, ToolCall{Name: call.Name, NS: gone.NS}), func(r ToolRoute) bool {
			return r.offer.URL != gone.URL || r.offer.arrivedAt.Before(gone.leftAt)
		})
	}
	if len(candidates) == 0 {
		if len(left) > 0 {
			retryUntil = left[len(left)-1].offer.leftAt.Add(reloadGrace)
		}
		return ToolRoute{}, retryUntil, d.noMatchError(call)
	}
	// The page that had the focus last wins. With a tie, the caller must choose.
	slices.SortStableFunc(candidates, func(a, b ToolRoute) int { return cmp.Compare(b.offer.page.lastFocus, a.offer.page.lastFocus) })
	if len(candidates) > 1 && candidates[0].offer.page.lastFocus == candidates[1].offer.page.lastFocus {
		return ToolRoute{}, time.Time{}, ambiguityError(call, candidates)
	}
	return candidates[0], time.Time{}, nil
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
	delete(d.handedOver, callID)
	if to := route.offer.page; to.pending[callID] != nil {
		delete(to.pending, callID)
		to.send(pageMessage("cancel", 0).String("callId", callID).End())
	}
}

// register replaces a page's tools in one namespace. An empty list withdraws them.
func (d *PageToolDirectory) register(from *page, next *offer, now time.Time) error {
	next.page, next.ClientID = from, from.id
	next.arrivedAt, next.RegisteredAt = now, now.UTC().Format("2006-01-02T15:04:05.000Z")

	// The limits cover all the page's namespaces, less the registration that this one replaces.
	tools, bytes := len(next.Tools), next.bytes
	previous := -1
	for i, o := range d.offers {
		if o.page == from && o.NS == next.NS {
			previous = i
		} else if o.page == from {
			tools += len(o.Tools)
			bytes += o.bytes
		}
	}
	if tools > maxToolsPerPage {
		return tooManyTools()
	}
	if bytes > maxDeclarationBytes {
		return overLimit("a page's declarations may be %s together", units.Bytes(maxDeclarationBytes))
	}

	switch {
	case len(next.Tools) > 0 && previous >= 0:
		d.offers[previous] = next
	case len(next.Tools) > 0:
		d.offers = append(d.offers, next)
	case previous >= 0:
		d.offers = slices.Delete(d.offers, previous, previous+1)
	}
	d.revision++
	from.send(pageMessage("registered", 64).String("ns", next.NS).String("hash", next.Hash).End())
	return nil
}

// forgetDeparted drops the offers of pages that did not come back within reloadGrace.
func (d *PageToolDirectory) forgetDeparted(now time.Time) {
	d.departed = slices.DeleteFunc(d.departed, func(o *offer) bool { return !now.Before(o.leftAt.Add(reloadGrace)) })
}

func (d *PageToolDirectory) noMatchError(call ToolCall) error {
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
	return fmt.Errorf("no page that matches offers %.100q. These exist:%s", call.Name, units.Head(known.String(), maxToolListingBytes))
}
