// Package pagetools keeps the tools that pages offer to the model, checks calls against their schemas, and pairs calls with results.
package pagetools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/wire"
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

// Directory knows which page offers which tool, and pairs calls with
// their results. It is not safe for concurrent use.
type Directory struct {
	nameLimit int
	pages     map[string]*page
	offers    []*offer  // of connected pages, in order of arrival
	departed  []*offer  // of pages that left within reloadGrace, and may be reloading
	absences  []absence // of tabs, oldest first
	lastFocus int64     // the highest of any page's lastFocus so far
	revision  int
	// handedOver has the done of each call whose page is reloading, by call id.
	handedOver map[string]func([]domain.Content, error)
}

// NewDirectory returns an empty directory whose listed names have at most nameLimit characters.
func NewDirectory(nameLimit int) *Directory {
	return &Directory{nameLimit: nameLimit, pages: map[string]*page{}, handedOver: map[string]func([]domain.Content, error){}}
}

// Join adds a page. send must not block or call the directory.
func (d *Directory) Join(clientID, origin string, send func(message []byte)) {
	d.pages[clientID] = &page{id: clientID, origin: origin, send: send, pending: map[string]func([]domain.Content, error){}}
}

// Leave removes a page and fails its calls. Its tools stay listed until the time returned.
func (d *Directory) Leave(clientID string, now time.Time) (expected time.Time) {
	leaver := d.pages[clientID]
	delete(d.pages, clientID)
	leaver.failAllCalls(errors.New("the page disconnected before it answered; the call may have run"))
	d.offers = slices.DeleteFunc(d.offers, func(o *offer) bool {
		if o.page == leaver {
			o.leftAt = now
			d.departed = append(d.departed, o)
			d.noteAbsence(o)
			d.revision++
		}
		return o.page == leaver
	})
	return now.Add(reloadGrace)
}

// Prepare reads a message from a page that has joined. That can take long, so it is safe while another
// goroutine uses the directory. apply then acts on the message, and needs the directory to itself.
// It sends any refusal to the page, and returns it. The message must not change until apply has returned.
func (d *Directory) Prepare(clientID string, message []byte) (apply func(now time.Time) error) {
	var (
		offered   *offer
		schemaErr error
		answer    result
		focusedAt rawjson.Value
		handedID  string
	)
	kind, members, err := wire.Parse(message, make(rawjson.Object, 0, 8))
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
			from.send(wire.Error(refusal).End())
		}
		return refusal
	}
}

// Refuse tells a page that a message was not taken. head is as much of the message's start as
// was read. Unless head shows that the message was not a result, the call that it names fails.
// If it names none, all the page's calls fail, since it could have answered any of them.
func (d *Directory) Refuse(clientID string, head []byte, cause error) {
	from, leading := d.pages[clientID], rawjson.Leading(head)
	from.send(wire.Error(cause).End())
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
func (d *Directory) Revision() int { return d.revision }

// Registrations returns what connected pages offer, in order of arrival.
func (d *Directory) Registrations() []domain.Registration {
	registrations := make([]domain.Registration, len(d.offers))
	for i, o := range d.offers {
		registrations[i] = o.Registration
	}
	return registrations
}

// Summary counts the pages that offer tools, their registrations and their tools.
func (d *Directory) Summary() domain.PageToolsSummary {
	summary, clients := domain.PageToolsSummary{Namespaces: len(d.offers)}, map[*page]bool{}
	for _, o := range d.offers {
		clients[o.page] = true
		summary.Tools += len(o.Tools)
	}
	summary.Clients = len(clients)
	return summary
}

// Listed returns the tools of connected pages, and of those that may be
// reloading, sorted by name. Where pages share a tool, the first to arrive describes it.
func (d *Directory) Listed(now time.Time) []domain.ListedTool {
	d.forgetDeparted(now)
	var listed []domain.ListedTool
	taken := map[string]bool{}
	for _, o := range slices.Concat(d.offers, d.departed) {
		for i, tool := range o.Tools {
			name := listedName(o.NS, tool.Name, d.nameLimit)
			if o.schemas[i] == nil || taken[name] {
				continue
			}
			taken[name] = true
			listed = append(listed, domain.ListedTool{
				Name: name, Description: units.Head(tool.Description, maxDescriptionBytes), InputSchema: o.schemas[i].JSON,
				NS: o.NS, PageName: tool.Name,
			})
		}
	}
	slices.SortFunc(listed, func(a, b domain.ListedTool) int { return cmp.Compare(a.Name, b.Name) })
	return listed
}

// Call sends a call along its route, and reports false if the page has left
// meanwhile. done is called at most once; it must not block or call the directory.
func (d *Directory) Call(route Route, callID string, args json.RawMessage, done func([]domain.Content, error)) bool {
	to := route.offer.page
	if d.pages[to.id] != to {
		return false
	}
	to.pending[callID] = done
	to.send(wire.Message("call", 64+len(args)).String("callId", callID).String("ns", route.offer.NS).
		String("name", route.offer.Tools[route.tool].Name).Raw("args", args).End())
	return true
}

// Cancel tells the page to stop a call that it has not answered. Its result is then ignored.
func (d *Directory) Cancel(route Route, callID string) {
	delete(d.handedOver, callID)
	if to := route.offer.page; to.pending[callID] != nil {
		delete(to.pending, callID)
		to.send(wire.Message("cancel", 0).String("callId", callID).End())
	}
}

// register replaces a page's tools in one namespace. An empty list withdraws them.
func (d *Directory) register(from *page, next *offer, now time.Time) error {
	next.page, next.ClientID, next.Origin = from, from.id, from.origin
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
		return fmt.Errorf("%w: a page's declarations may be %s together", domain.ErrLimit, units.Bytes(maxDeclarationBytes))
	}

	switch {
	case len(next.Tools) > 0 && previous >= 0:
		d.offers[previous] = next
	case len(next.Tools) > 0:
		d.offers = append(d.offers, next)
	case previous >= 0:
		d.offers = slices.Delete(d.offers, previous, previous+1)
	}
	d.endAbsence(next)
	d.revision++
	from.send(wire.Message("registered", 64).String("ns", next.NS).String("hash", next.Hash).End())
	return nil
}

// forgetDeparted drops the offers of pages that did not come back within reloadGrace.
func (d *Directory) forgetDeparted(now time.Time) {
	d.departed = slices.DeleteFunc(d.departed, func(o *offer) bool { return !now.Before(o.leftAt.Add(reloadGrace)) })
}
