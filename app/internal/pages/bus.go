package pages

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/budget"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const maxBusMessageBytes = 4 << 20

// Bus serves /session. One mutex gives all views one order of updates.
type Bus struct {
	buffered *budget.Budget
	mu       sync.Mutex
	hub      *domain.SessionHub

	// publishing is held by the view whose message is being passed on. It is a channel, so that views get it in turn.
	publishing chan struct{}
	published  int // bytes since the last pause; guarded by publishing
}

func newBus(buffered *budget.Budget) *Bus {
	b := &Bus{buffered: buffered, hub: domain.NewSessionHub(), publishing: make(chan struct{}, 1)}
	b.hub.PacePeers(func(delay time.Duration, announce func()) { time.AfterFunc(delay, func() { b.locked(announce) }) })
	return b
}

func (b *Bus) serve(life context.Context, client wiring.Client) error {
	clientID, conn := client.ID, client.Conn
	b.locked(func() { b.hub.Join(clientID, sender(conn)) })
	defer b.locked(func() { b.hub.Leave(clientID) })
	return socket{
		conn: conn, log: client.Log, buffered: b.buffered, maxBytes: maxBusMessageBytes,
		receive: func(message []byte) error { return b.passOn(clientID, message) },
		refuse:  func(head []byte, cause error) { b.locked(func() { b.hub.Refuse(clientID, head, cause) }) },
	}.serve(life)
}

// passOn stops all publishers for a moment after each mebibyte. Otherwise they
// could keep the writers from running until a view that reads at full speed
// had a full queue, and was dropped as a slow one.
func (b *Bus) passOn(clientID string, message []byte) (err error) {
	b.publishing <- struct{}{}
	defer func() { <-b.publishing }()
	b.locked(func() { err = b.hub.Receive(clientID, message) })
	b.published += len(message)
	if b.published >= 1<<20 {
		b.published = 0
		runtime.Gosched()            // writers that can run do so
		time.Sleep(time.Millisecond) // and an idle scheduler finds those whose socket has room again
	}
	return err
}

// Peers returns the views, and whether the slot "armed" holds true.
func (b *Bus) Peers() (peers []domain.Peer, armed bool) {
	b.locked(func() { peers, armed = b.hub.Peers(), b.hub.Armed() })
	return peers, armed
}

// Publish relays the body of POST /session/publish.
func (b *Bus) Publish(request []byte) (delivered []domain.Peer, armed bool, err error) {
	b.locked(func() {
		delivered, err = b.hub.Publish(request)
		armed = b.hub.Armed()
	})
	return delivered, armed, err
}

// Summary returns the bus's part of /health.
func (b *Bus) Summary() (summary domain.SessionSummary) {
	b.locked(func() { summary = b.hub.Summary() })
	return summary
}

func (b *Bus) locked(use func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	use()
}
