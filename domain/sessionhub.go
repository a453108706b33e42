package domain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/wire"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	maxSlots     = 4096
	maxSlotBytes = 16 << 20
	// A view's description goes to every other view, so it is kept short.
	maxLabelBytes = 256
	maxURLBytes   = 2 << 10
	maxTabBytes   = 4 << 10

	// A list of peers that comes to more than promptPeersBytes for all views together
	// waits a millisecond for each peersBytesPerMs of it, and at most maxPeersDelay.
	promptPeersBytes = 64 << 10
	peersBytesPerMs  = 16 << 10
	maxPeersDelay    = 2 * time.Second
)

// Peer describes a view on the bus.
type Peer struct {
	ClientID string          `json:"clientId"`
	Role     string          `json:"role,omitzero"`
	Label    string          `json:"label,omitzero"`
	URL      string          `json:"url,omitzero"`
	Tab      json.RawMessage `json:"tab,omitzero"`
}

// SessionSummary is the bus's part of [Health].
type SessionSummary struct {
	Clients int      `json:"clients"`
	Slots   int      `json:"slots"`
	Roles   []string `json:"roles"`
}

// SessionHub is the bus: it caches slots and relays JSON between views without
// interpreting it. Each message is encoded once, and the views share its bytes.
// It is not safe for concurrent use.
type SessionHub struct {
	connected map[string]*view
	greeted   []*view // those that have said hello, in order of arrival
	slots     map[string][]byte
	slotOrder []string // the slots' names, in the order of their first writes
	slotBytes int      // the size of all names and values

	later    func(delay time.Duration, announce func()) // nil if every change of the peers is announced at once
	peersDue bool                                       // an announcement is waiting
}

// view is one connection to /session.
type view struct {
	Peer
	echo bool // the view is sent its own writes too
	send func(message []byte)
}

// NewSessionHub returns a hub with no views and no slots.
func NewSessionHub() *SessionHub {
	return &SessionHub{connected: map[string]*view{}, slots: map[string][]byte{}}
}

// PacePeers lets the hub gather the changes in a crowd of views into one "peers" message.
// Otherwise each arrival sends every view the whole list, which grows with the cube of their number.
// later must not block, and must call announce after the delay, as one more use of the hub.
func (h *SessionHub) PacePeers(later func(delay time.Duration, announce func())) { h.later = later }

// Join adds a view, which hears nothing until its hello. send must not block or call the hub.
func (h *SessionHub) Join(clientID string, send func(message []byte)) {
	h.connected[clientID] = &view{Peer: Peer{ClientID: clientID}, send: send}
}

// Leave removes a view. Its slots stay.
func (h *SessionHub) Leave(clientID string) {
	leaver := h.connected[clientID]
	delete(h.connected, clientID)
	if i := slices.Index(h.greeted, leaver); i >= 0 {
		h.greeted = slices.Delete(h.greeted, i, i+1)
		h.announcePeers(nil)
	}
}

// Receive handles a message from a view that has joined. A refusal is sent to that view, and returned.
func (h *SessionHub) Receive(clientID string, message []byte) error {
	from := h.connected[clientID]
	kind, members, err := wire.Parse(message, make(rawjson.Object, 0, 8))
	switch kind {
	case "hello":
		h.acceptHello(from, members)
	case "set":
		err = h.set(from, members)
	case "publish":
		err = h.publish(from, members)
	}
	if err != nil {
		h.Refuse(clientID, message, err)
	}
	return err
}

// Refuse tells a view that a message was not taken. head is as much of the message's start as
// was read. The error names the slot, if head does, so that the view can undo its write.
func (h *SessionHub) Refuse(clientID string, head []byte, cause error) {
	slot := rawjson.Leading(head).Get("slot").Text()
	h.connected[clientID].send(wire.Error(cause).OptionalString("slot", slot).End())
}

// Publish relays {topic, payload?, clientId?, role?} from the server to the views that match, and returns them.
func (h *SessionHub) Publish(request []byte) ([]Peer, error) {
	members, err := rawjson.Parse(request, nil)
	if err != nil {
		return nil, fmt.Errorf("bad body: %w", err)
	}
	message, err := publishMessage(members, "server")
	if err != nil {
		return nil, err
	}
	clientID, role := members.Get("clientId"), members.Get("role")
	if (!clientID.Absent() && !clientID.IsString()) || (!role.Absent() && !role.IsString()) {
		return nil, errors.New(`"clientId" and "role" must be strings`)
	}
	var delivered []Peer
	for _, v := range h.greeted {
		if (clientID.Absent() || clientID.Text() == v.ClientID) && (role.Absent() || role.Text() == v.Role) {
			v.send(message)
			delivered = append(delivered, v.Peer)
		}
	}
	return delivered, nil
}

// Peers returns the views that have said hello, in order of arrival.
func (h *SessionHub) Peers() []Peer {
	peers := make([]Peer, len(h.greeted))
	for i, v := range h.greeted {
		peers[i] = v.Peer
	}
	return peers
}

// Armed reports whether the slot "armed" holds true.
func (h *SessionHub) Armed() bool { return string(h.slots["armed"]) == "true" }

// Summary counts the views and slots, and lists each role once.
func (h *SessionHub) Summary() SessionSummary {
	summary := SessionSummary{Clients: len(h.greeted), Slots: len(h.slots), Roles: []string{}}
	for _, v := range h.greeted {
		if v.Role != "" && !slices.Contains(summary.Roles, v.Role) {
			summary.Roles = append(summary.Roles, v.Role)
		}
	}
	return summary
}

// acceptHello records how a view describes itself, sends it a snapshot, and tells the other
// views. A view may say hello again, to change its description.
func (h *SessionHub) acceptHello(v *view, hello rawjson.Object) {
	v.Role = units.Head(hello.Get("role").Text(), maxLabelBytes)
	v.Label = units.Head(hello.Get("label").Text(), maxLabelBytes)
	v.URL = units.Head(mask.Addresses().Line(units.Head(hello.Get("url").Text(), 2*maxURLBytes)), maxURLBytes)
	v.Tab = nil
	if tab := hello.Get("tab"); len(tab) <= maxTabBytes {
		v.Tab = mask.Addresses().JSON(tab.Clone())
	}
	if echo := hello.Get("echo"); echo.IsBool() {
		v.echo = echo.IsTrue()
	}
	if !slices.Contains(h.greeted, v) {
		h.greeted = append(h.greeted, v)
	}
	state := rawjson.NewBuilder(h.slotBytes + 8*len(h.slots))
	for _, slot := range h.slotOrder {
		state = state.Raw(slot, h.slots[slot])
	}
	peers := h.encodePeers()
	v.send(wire.Message("snapshot", len(state)+len(peers)).String("clientId", v.ClientID).Raw("state", state.End()).Raw("peers", peers).End())
	h.announcePeers(v)
}

// announcePeers tells the views that the peers have changed. except knows already.
func (h *SessionHub) announcePeers(except *view) {
	if h.peersDue {
		return
	}
	message := h.peersMessage()
	total := int64(len(message)) * int64(len(h.greeted))
	if h.later == nil || total <= promptPeersBytes {
		h.broadcast(message, except)
		return
	}
	h.peersDue = true
	h.later(min(time.Duration(total/peersBytesPerMs)*time.Millisecond, maxPeersDelay), func() {
		h.peersDue = false
		h.broadcast(h.peersMessage(), nil)
	})
}

func (h *SessionHub) peersMessage() []byte {
	peers := h.encodePeers()
	return wire.Message("peers", len(peers)).Raw("peers", peers).End()
}

// set stores a slot's value and relays it. A write that is refused changes nothing.
func (h *SessionHub) set(from *view, message rawjson.Object) error {
	slot, value := message.Get("slot").Text(), message.Get("value")
	if slot == "" {
		return errors.New(`a set needs a "slot" that is a non-empty string`)
	}
	if value == nil {
		value = rawjson.Value("null") // JSON.stringify leaves out a value that is undefined
	}
	old, exists := h.slots[slot]
	if exists && message.Get("ifAbsent").IsTrue() {
		return nil
	}
	size := h.slotBytes + len(value) - len(old)
	if !exists {
		if len(h.slots) >= maxSlots {
			return overLimit("the bus may have %s slots", units.Count(maxSlots))
		}
		size += len(slot)
	}
	if size > maxSlotBytes {
		return overLimit("all slots together may be %s", units.Bytes(maxSlotBytes))
	}
	if !exists {
		h.slotOrder = append(h.slotOrder, slot)
	}
	h.slots[slot] = bytes.Clone(value)
	h.slotBytes = size

	except := from
	if from.echo {
		except = nil
	}
	h.broadcast(wire.Message("set", len(slot)+len(value)).String("slot", slot).Raw("value", value).String("from", from.ClientID).End(), except)
	return nil
}

func (h *SessionHub) publish(from *view, request rawjson.Object) error {
	message, err := publishMessage(request, from.ClientID)
	if err != nil {
		return err
	}
	h.broadcast(message, from)
	return nil
}

// publishMessage checks a request to publish, and returns the message that the views get.
func publishMessage(message rawjson.Object, from string) ([]byte, error) {
	topic, payload := message.Get("topic"), message.Get("payload")
	if len(topic.Unquoted()) == 0 {
		return nil, errors.New(`a publish needs a "topic" that is a non-empty string`)
	}
	return wire.Message("publish", len(topic)+len(payload)).Raw("topic", topic).Raw("payload", payload).String("from", from).End(), nil
}

func (h *SessionHub) broadcast(message []byte, except *view) {
	for _, v := range h.greeted {
		if v != except {
			v.send(message)
		}
	}
}

func (h *SessionHub) encodePeers() []byte {
	peers := []byte{'['}
	for i, v := range h.greeted {
		if i > 0 {
			peers = append(peers, ',')
		}
		peers = append(peers, rawjson.NewBuilder(128).String("clientId", v.ClientID).OptionalString("role", v.Role).
			OptionalString("label", v.Label).OptionalString("url", v.URL).Raw("tab", v.Tab).End()...)
	}
	return append(peers, ']')
}
