package history

import (
	"context"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/closecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// A reader that falls further behind than this many prompts, or bytes of their text, is closed. It then lists them anew.
const (
	maxChanged      = 10_000
	maxChangedBytes = 32 << 20
)

// feed serves /feed, which sends each entry anew when it changes, and Claude's activity, and the way of delivery.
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
	Delivery domain.Delivery      `json:"delivery,omitzero"`
	Prompt   *domain.HistoryEntry `json:"prompt,omitzero"`
}

// reader is one connection. It keeps only the latest state of each changed prompt, so a burst of changes to one costs one message.
type reader struct {
	conn   ports.Conn
	sender domain.Sender
	wake   chan struct{}

	// The feed's mutex guards these.
	changed []string
	// latest has the entry of each changed prompt, or nil if only the store has it. After a
	// burst the recorder has let go of most, and a search of the store for each takes far longer.
	latest       map[string]*domain.HistoryEntry
	changedBytes int
}

// record is the dispatcher's observer. The recorder gets each event first, so that readers find the entry as it now is.
func (f *feed) record(event domain.PromptEvent) {
	changed := f.recorder.record(event)
	f.mu.Lock()
	defer f.mu.Unlock()
	var entry *domain.HistoryEntry
	if changed && len(f.readers) > 0 {
		entry = f.recorder.findRecent(event.PromptID)
	}
	for r := range f.readers {
		if changed {
			r.note(event, entry)
		}
		if len(r.changed) > maxChanged || r.changedBytes > maxChangedBytes {
			r.conn.Close(closecode.PolicyViolation, "the feed fell too far behind; connect again, and list the prompts")
			delete(f.readers, r)
		}
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

// note takes a change, with the entry as it now is. The feed's mutex must be held.
func (r *reader) note(event domain.PromptEvent, entry *domain.HistoryEntry) {
	if _, noted := r.latest[event.PromptID]; !noted {
		r.changed = append(r.changed, event.PromptID)
	}
	r.latest[event.PromptID] = entry
	r.changedBytes += len(event.Text)
	if event.Prompt != nil {
		r.changedBytes += len(event.Prompt.Text)
	}
}

func (f *feed) serve(life context.Context, client wiring.Client) error {
	r := &reader{conn: client.Conn, sender: client.Sender, wake: make(chan struct{}, 1), latest: map[string]*domain.HistoryEntry{}}
	f.setMember(r, true)
	defer f.setMember(r, false)
	defer f.dispatcher.Attend()()

	activity, delivery := f.dispatcher.Activity(), f.dispatcher.Delivery()
	r.send(feedMessage{Type: "hello", Instance: f.dispatcher.Instance, Activity: activity, Delivery: delivery})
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
		if now := f.dispatcher.Delivery(); now != delivery {
			delivery = now
			r.send(feedMessage{Type: "delivery", Delivery: now})
		}
	}
}

// closeAll makes every reader connect again, and list the prompts anew.
func (f *feed) closeAll(reason string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for r := range f.readers {
		r.conn.Close(closecode.Normal, reason)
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
	changed, latest := r.changed, r.latest
	r.changed, r.latest, r.changedBytes = nil, map[string]*domain.HistoryEntry{}, 0
	f.mu.Unlock()
	for _, id := range changed {
		entry := latest[id]
		if entry == nil {
			stored, err := f.recorder.Find(id)
			if err != nil {
				continue
			}
			entry = &stored
		}
		if r.sender.MayManage(entry.From()) {
			current := *entry // other readers share it
			current.Standing = f.dispatcher.Standing(id)
			r.send(feedMessage{Type: "prompt", Prompt: &current})
		}
	}
}

// send ignores a failure: the connection is then ending, which answerPings reports.
func (r *reader) send(message feedMessage) {
	message.Version = 1
	if encoded, err := json.Marshal(message, jsontext.AllowInvalidUTF8(true)); err == nil {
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
