package ledger_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// host replays hook inputs, shaped as Claude Code 2.1.358 sends them, two seconds apart.
type host struct {
	*ledger.Ledger
	now time.Time
	// lost, if set, decides whether the next event never arrives.
	lost func() bool
	// order is what the latest hook was told to pass on.
	order   turns.Order
	observe func(domain.PromptEvent)
}

func newHostWith(options ledger.Options) *host {
	h := &host{now: time.Unix(1e9, 0), observe: func(domain.PromptEvent) {}}
	options.Observe = func(event domain.PromptEvent) { h.observe(event) }
	h.Ledger = ledger.New(options)
	return h
}

// newHost has written a script's prompts, which expect a reply.
func newHost(prompts ...string) *host {
	h := newHostWith(ledger.Options{Inbox: true}) // so that a test may also have any of them fetched
	for _, id := range prompts {
		h.send(script, id)
	}
	return h
}

// send writes a prompt that expects a reply.
func (h *host) send(from domain.Sender, id string) {
	h.Open(from, id, "key "+id, "", true)
	h.Written(id)
}

// fetched has an inbox call, which began at the given time, hand prompts over.
func (h *host) fetched(callBegan time.Time, ids ...string) {
	for _, id := range ids {
		check.Must(h.Admit(ledger.Parcel{Prompt: domain.Prompt{ID: id}, Now: true}, h.now))
	}
	h.Fetch(callBegan)
}

func (h *host) event(name, turn, fields string) {
	h.now = h.now.Add(2 * time.Second)
	h.eventNow(name, turn, fields)
}

func (h *host) eventNow(name, turn, fields string) {
	h.order = turns.Order{}
	if h.lost != nil && h.lost() {
		return
	}
	input := fmt.Sprintf(`{"prompt_id":%q,"hook_event_name":%q,%s}`, turn, name, fields)
	event, _ := check.Must(hooktool.Parse([]byte(input))).Event()
	event.At = h.now
	h.order = h.Apply(event, ledger.ToolUse{IsStep: event.ToolUse != "", Summary: event.ToolUse})
}

// after makes the next event come that long after the last.
func (h *host) after(delay time.Duration) *host {
	h.now = h.now.Add(delay - 2*time.Second)
	return h
}

func (h *host) typed(turn, text string) {
	h.event("UserPromptSubmit", turn, fmt.Sprintf(`"prompt":%q`, text))
}

func (h *host) push(turn, id string) {
	h.typed(turn, `<channel source="aiui" kind="prompt" prompt_id="`+id+"\" reply=\"expected\">\nhi\n</channel>")
}

func (h *host) notify(turn, task string) {
	h.typed(turn, "<task-notification>\n<task-id>"+task+"</task-id>\n<status>completed</status>\n</task-notification>")
}

func (h *host) tool(turn, name, response string) {
	h.event("PostToolUse", turn, fmt.Sprintf(`"tool_name":%q,"tool_input":{},"tool_response":{%s}`, name, response))
}

func (h *host) background(turn, task string) {
	h.tool(turn, "Bash", `"backgroundTaskId":"`+task+`"`)
}

func (h *host) stop(turn, message string, running ...string) {
	var tasks []string
	for _, task := range running {
		tasks = append(tasks, `{"id":"`+task+`","type":"shell","status":"running"}`)
	}
	h.event("Stop", turn, fmt.Sprintf(`"last_assistant_message":%q,"stop_hook_active":false,"background_tasks":[%s]`, message, strings.Join(tasks, ",")))
}

func (h *host) reports(state domain.ActivityState) {
	h.now = h.now.Add(2 * time.Second)
	h.HostState(state, h.now)
}

// fate is a prompt's replies, with "…" after a note, and a part of the cause if it is unanswered.
type fate struct {
	replies []string
	cause   string
}

func answered(replies ...string) fate { return fate{replies: replies} }

func (h *host) wantFate(t *testing.T, id string, want fate) {
	t.Helper()
	receipt := check.Must(h.Lookup(id))
	var replies []string
	for _, reply := range receipt.Replies {
		replies = append(replies, reply.Text+map[bool]string{false: "…"}[reply.Final])
	}
	check.Same(t, replies, want.replies)
	check.Same(t, receipt.Unanswered != "", want.cause != "")
	check.Mentions(t, receipt.Unanswered, want.cause)
}
