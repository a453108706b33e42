package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// maxSlotNameBytes keeps a slot's name near the start of its message. Only then does
// the hub name the slot in a refusal, which is how Set learns of it.
const maxSlotNameBytes = 512

// SessionOptions describe a view on the bus. The callbacks are optional. They
// run one at a time, in the hub's order, and must not wait for [Session.Set] or [Session.Close].
type SessionOptions struct {
	Role, Label string
	// OnSet gets every write after the join, this view's own included.
	OnSet     func(slot string, value json.RawMessage, from string)
	OnPublish func(topic string, payload json.RawMessage, from string)
	OnPeers   func([]domain.Peer)
	// OnError gets the hub's refusal of a publish.
	OnError func(error)
}

// Session is a view on the bus. It is safe for concurrent use.
type Session struct {
	socket  *socket
	options SessionOptions
	joined  chan struct{}

	// The hub answers writes in order, and the answers carry no id. writeMu is held from
	// joining pendingWrites until the message is sent, so that the two orders agree.
	writeMu sync.Mutex

	mu            sync.Mutex
	id            string
	slots         map[string]json.RawMessage
	peers         []domain.Peer
	pendingWrites []chan error // one for each Set that awaits its echo or refusal, oldest first
}

// JoinSession joins the bus, and returns once it has the current slots.
func (c *Client) JoinSession(ctx context.Context, options SessionOptions) (*Session, error) {
	conn, err := c.dial(ctx, "/session")
	if err != nil {
		return nil, err
	}
	s := &Session{socket: newSocket(conn), options: options, joined: make(chan struct{}, 1)}
	s.socket.listen(s.receive)
	err = s.socket.sendJSON(ctx, "hello", map[string]any{"role": options.Role, "label": options.Label, "echo": true})
	if err == nil {
		_, err = await(ctx, s.socket, s.joined)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// ClientID returns the id that other views know this one by.
func (s *Session) ClientID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.id
}

// Get returns a slot's value as the hub last reported it, or nil.
func (s *Session) Get(slot string) json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.slots[slot])
}

// Peers returns the views on the bus, this one included.
func (s *Session) Peers() []domain.Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.peers)
}

// Set writes a slot, and returns once the hub has taken or refused the value.
func (s *Session) Set(ctx context.Context, slot string, value any) error {
	encoded, err := encodeCallers(value)
	if err != nil {
		return err
	}
	if slot == "" || len(slot) > maxSlotNameBytes {
		return fmt.Errorf("a slot's name is 1 to %s", units.Bytes(maxSlotNameBytes))
	}
	outcome := make(chan error, 1)
	s.writeMu.Lock()
	s.mu.Lock()
	s.pendingWrites = append(s.pendingWrites, outcome)
	s.mu.Unlock()
	err = s.socket.sendJSON(ctx, "set", map[string]any{"slot": slot, "value": json.RawMessage(encoded)})
	if err != nil {
		_ = s.socket.conn.CloseNow() // echoes could no longer be paired with their writes
	}
	s.writeMu.Unlock()
	if err != nil {
		return err
	}
	refusal, err := await(ctx, s.socket, outcome)
	return errors.Join(refusal, err)
}

// Publish sends a payload to the other views. The hub confirms nothing.
func (s *Session) Publish(ctx context.Context, topic string, payload any) error {
	return s.socket.sendJSON(ctx, "publish", map[string]any{"topic": topic, "payload": payload})
}

// Done is closed when the connection has ended.
func (s *Session) Done() <-chan struct{} { return s.socket.ctx.Done() }

// Close leaves the bus.
func (s *Session) Close() { s.socket.close() }

type busMessage struct {
	Type     string                     `json:"type"`
	ClientID string                     `json:"clientId"`
	State    map[string]json.RawMessage `json:"state"`
	Peers    []domain.Peer              `json:"peers"`
	Slot     string                     `json:"slot"`
	Value    json.RawMessage            `json:"value"`
	Topic    string                     `json:"topic"`
	Payload  json.RawMessage            `json:"payload"`
	From     string                     `json:"from"`
	Error    string                     `json:"error"`
}

func (s *Session) receive(data []byte) {
	var m busMessage
	if domain.DecodeJSON(data, &m) != nil {
		return
	}
	s.apply(m)
	on := s.options
	switch {
	case m.Type == "set" && on.OnSet != nil:
		on.OnSet(m.Slot, slices.Clone(m.Value), m.From)
	case m.Type == "publish" && on.OnPublish != nil:
		on.OnPublish(m.Topic, m.Payload, m.From)
	case m.Type == "peers" && on.OnPeers != nil:
		on.OnPeers(slices.Clone(m.Peers))
	case m.Type == "error" && m.Slot == "" && on.OnError != nil:
		on.OnError(&Refusal{Message: m.Error})
	}
}

// apply updates the session's copy of the hub's state. It runs before the callbacks, so that
// they see the change.
func (s *Session) apply(m busMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case m.Type == "snapshot" && s.id == "":
		s.id, s.slots, s.peers = m.ClientID, m.State, m.Peers
		s.joined <- struct{}{}
	case m.Type == "peers":
		s.peers = m.Peers
	case m.Type == "set" && s.slots != nil:
		s.slots[m.Slot] = m.Value
		if m.From == s.id {
			s.finishOldestWrite(nil)
		}
	case m.Type == "error" && m.Slot != "":
		s.finishOldestWrite(&Refusal{Message: m.Error})
	}
}

func (s *Session) finishOldestWrite(outcome error) {
	if len(s.pendingWrites) > 0 {
		s.pendingWrites[0] <- outcome
		s.pendingWrites = s.pendingWrites[1:]
	}
}
