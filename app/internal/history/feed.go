package history

import (
	"context"
	"io"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/closecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// maxChanged is how many changed prompts a reader may fall behind before it is closed, to list them anew.
const maxChanged = 10_000

// feed serves /feed, which sends each entry anew when it changes, and Claude's activity.
type feed struct {
	recorder   *Recorder
	dispatcher *prompts.Dispatcher

	mu      sync.Mutex
	readers map[*reader]bool
}

type feedMessage struct {
	Version  int                  `json:"v"`
	Type     string               `json:"type"`
	Instance string               `json:"instance,omitzero"`
	Activity domain.Activity      `json:"activity,omitzero"`
	Prompt   *domain.HistoryEntry `json:"prompt,omitzero"`
}

// reader is one connection. It notes only which prompts have changed, so a burst of changes to one costs one message.
type reader struct {
	conn   ports.Conn
	origin string // if set, the only one whose prompts it sees
	wake   chan struct{}

	// The feed's mutex guards these.
	changed   []string
	isChanged map[string]bool
}

// record is the dispatcher's observer. The recorder gets each event first, so that readers find the entry as it now is.
func (f *feed) record(event domain.PromptEvent) {
	changed := f.recorder.record(event)
	f.mu.Lock()
	defer f.mu.Unlock()
	for r := range f.readers {
		if changed && !r.isChanged[event.PromptID] {
			r.changed, r.isChanged[event.PromptID] = append(r.changed, event.PromptID), true
		}
		if len(r.changed) > maxChanged {
			r.conn.Close(closecode.PolicyViolation, "the feed fell too far behind; connect again, and list the prompts")
			delete(f.readers, r)
		}
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

func (f *feed) serve(life context.Context, client wiring.Client) error {
	r := &reader{conn: client.Conn, origin: visibleOrigin(client.Caller), wake: make(chan struct{}, 1), isChanged: map[string]bool{}}
	f.setMember(r, true)
	defer f.setMember(r, false)
	defer f.dispatcher.Attend()()

	activity := f.dispatcher.Activity()
	r.send(feedMessage{Type: "hello", Instance: f.dispatcher.Instance, Activity: activity})
	left := make(chan error, 1)
	go func() { left <- r.answerPings() }()
	for {
		select {
		case err := <-left:
			return err
		case <-life.Done():
			f.sendChanged(r) // the prompts that the stop has ended
			r.conn.Close(closecode.GoingAway, context.Cause(life).Error())
			return <-left
		case <-r.wake:
		}
		f.sendChanged(r)
		if now := f.dispatcher.Activity(); now != activity {
			activity = now
			r.send(feedMessage{Type: "activity", Activity: now})
		}
	}
}

func (f *feed) setMember(r *reader, member bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if member {
		f.readers[r] = true
	} else {
		delete(f.readers, r)
	}
}

func (f *feed) sendChanged(r *reader) {
	f.mu.Lock()
	changed := r.changed
	r.changed = nil
	clear(r.isChanged)
	f.mu.Unlock()
	for _, id := range changed {
		entry, err := f.recorder.Find(id)
		if err == nil && (r.origin == "" || r.origin == entry.Origin) {
			r.send(feedMessage{Type: "prompt", Prompt: &entry})
		}
	}
}

// send ignores a failure: the connection is then ending, which answerPings reports.
func (r *reader) send(message feedMessage) {
	message.Version = 1
	if encoded, err := route.Encode(message); err == nil {
		_ = r.conn.Send(encoded)
	}
}

// answerPings returns why the connection ended. A page cannot see the websocket's own pings.
func (r *reader) answerPings() error {
	const longestPing = 1 << 10
	for {
		body, _, err := r.conn.Receive()
		if err != nil {
			return err
		}
		start, err := io.ReadAll(io.LimitReader(body, longestPing))
		if err != nil {
			return err
		}
		if len(start) == longestPing {
			if _, err := io.Copy(io.Discard, body); err != nil {
				return err
			}
		}
		var message feedMessage
		if domain.DecodeJSON(start, &message) == nil && message.Type == "ping" {
			r.send(feedMessage{Type: "pong"})
		}
	}
}
