package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/schema"
)

const (
	maxToolsPerPage     = 1000
	maxDeclarationBytes = 16 << 20
	// reloadGrace is how long the tools of a page that left are expected back.
	reloadGrace = 3 * time.Second
)

// PageTool is a tool as its page declared it.
type PageTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitzero"`
	InputSchema json.RawMessage `json:"inputSchema,omitzero"`
}

// Registration is one page's tools in one namespace.
type Registration struct {
	ClientID string          `json:"clientId"`
	NS       string          `json:"ns"`
	URL      string          `json:"url,omitzero"`
	Tab      json.RawMessage `json:"tab,omitzero"`
	Source   json.RawMessage `json:"source,omitzero"`
	Hash     string          `json:"hash"`
	Tools    []PageTool      `json:"tools"`
	// RegisteredAt is an RFC 3339 time.
	RegisteredAt string `json:"registeredAt"`
}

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
	offers    []*offer // in order of arrival
	departed  []*offer // of pages that may be reloading
	focuses   int
	revision  int
}

type page struct {
	id      string
	send    func(message []byte)
	focus   int // the higher, the more recently focused
	pending map[string]func([]Content, error)
}

// offer is a registration with what the directory has worked out about it.
type offer struct {
	Registration
	page    *page
	schemas []*schema.Schema // by tool; nil where the host would reject it
	bytes   int
	since   time.Time
	leftAt  time.Time
}

// NewPageToolDirectory returns an empty directory whose listed names have at most nameLimit characters.
func NewPageToolDirectory(nameLimit int) *PageToolDirectory {
	return &PageToolDirectory{nameLimit: nameLimit, pages: map[string]*page{}}
}

// Join adds a page. send must not block or call the directory.
func (d *PageToolDirectory) Join(clientID string, send func(message []byte)) {
	d.pages[clientID] = &page{id: clientID, send: send, pending: map[string]func([]Content, error){}}
}

// Leave removes a page and fails its calls. Its tools stay listed until the time returned.
func (d *PageToolDirectory) Leave(clientID string, now time.Time) (expected time.Time) {
	leaver := d.pages[clientID]
	delete(d.pages, clientID)
	leaver.failAll(errors.New("the page disconnected before it answered; the call may have run"))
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
	from := d.pages[clientID]
	kind, members, err := parsePageMessage(message, make(rawjson.Object, 0, 8))
	if err != nil {
		from.settle(rawjson.Leading(message).Get("callId").Text(), nil, resultRefused(err))
	}
	switch kind {
	case "register":
		err = d.register(from, members, len(message), now)
	case "result":
		err = from.result(members)
	case "focus":
		d.focuses++
		from.focus = d.focuses
	}
	if err != nil {
		from.send(errorMessage(err).End())
	}
	return err
}

// Refuse tells a page that a message which begins with head was not taken. If
// it may be a result, its call fails, or all the page's calls if head names none.
func (d *PageToolDirectory) Refuse(clientID string, head []byte, cause error) {
	from, leading := d.pages[clientID], rawjson.Leading(head)
	from.send(errorMessage(cause).End())
	if kind := leading.Get("type").Text(); kind != "" && kind != "result" {
		return
	}
	if callID := leading.Get("callId").Text(); callID != "" {
		from.settle(callID, nil, resultRefused(cause))
	} else {
		from.failAll(resultRefused(cause))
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

// register replaces a page's set for one namespace. A schema that the host
// would reject is an error, yet the registration stands.
func (d *PageToolDirectory) register(from *page, message rawjson.Object, size int, now time.Time) error {
	next := &offer{page: from, bytes: size, since: now, Registration: Registration{
		ClientID:     from.id,
		NS:           message.Get("ns").Text(),
		URL:          message.Get("url").Text(),
		Tab:          cloneUnlessAbsent(message.Get("tab")),
		Source:       cloneUnlessAbsent(message.Get("source")),
		Hash:         message.Get("hash").Text(),
		RegisteredAt: now.UTC().Format("2006-01-02T15:04:05.000Z"),
	}}
	if next.NS == "" {
		return errors.New(`a register needs an "ns" that is a non-empty string`)
	}
	var err error
	if next.Tools, err = declaredTools(message.Get("tools")); err != nil {
		return err
	}
	tools, bytes, previous := len(next.Tools), size, -1
	for i, o := range d.offers {
		if o.page == from && o.NS == next.NS {
			previous = i
		} else if o.page == from {
			tools, bytes = tools+len(o.Tools), bytes+o.bytes
		}
	}
	if tools > maxToolsPerPage {
		return overLimit("a page may have 1,000 tools")
	}
	if bytes > maxDeclarationBytes {
		return overLimit("a page's declarations may be 16 MiB together")
	}
	err = next.compileSchemas()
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
	return err
}

func declaredTools(list rawjson.Value) ([]PageTool, error) {
	var tools []PageTool
	if list.Absent() {
		return nil, errors.New(`a register needs "tools", an array`)
	}
	if err := DecodeJSON(list, &tools); err != nil {
		return nil, fmt.Errorf(`"tools" must be an array of {name, description?, inputSchema?}: %w`, err)
	}
	seen := map[string]bool{}
	for i, tool := range tools {
		if tool.Name == "" {
			return nil, fmt.Errorf("tool %d has no name", i)
		}
		if seen[tool.Name] {
			return nil, fmt.Errorf("the tool %.100q is declared twice", tool.Name)
		}
		seen[tool.Name] = true
		if rawjson.Value(tool.InputSchema).Absent() {
			tools[i].InputSchema = nil
		}
	}
	return tools, nil
}

func (o *offer) compileSchemas() error {
	var problems []error
	o.schemas = make([]*schema.Schema, len(o.Tools))
	for i, tool := range o.Tools {
		var err error
		if o.schemas[i], err = schema.Compile(tool.InputSchema); err != nil {
			problems = append(problems, fmt.Errorf("the tool %.100q is not listed, since its inputSchema %w", tool.Name, err))
		}
	}
	return errors.Join(problems...)
}

func (d *PageToolDirectory) forgetDeparted(now time.Time) {
	d.departed = slices.DeleteFunc(d.departed, func(o *offer) bool { return !now.Before(o.leftAt.Add(reloadGrace)) })
}
