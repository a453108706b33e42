package ledger_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

var (
	shop    = domain.Sender{Origin: "http://localhost:5173"}
	blog    = domain.Sender{Origin: "http://localhost:3000"}
	console = domain.Sender{Origin: "http://127.0.0.1:24817", Console: true}
	script  = domain.Sender{}
)

func TestAPageGetsOnlyTheMessageOfATurnOfItsOwn(t *testing.T) {
	const tag = `<channel source="aiui" prompt_id="a">hi</channel>`
	joins := func(id string) func(h *host) {
		return func(h *host) { h.push("t1", "a"); h.push("t1", id); h.tool("t1", "Read", ""); h.stop("t1", "A") }
	}
	workOf := func(begin func(h *host)) func(h *host) {
		return func(h *host) {
			begin(h)
			h.background("t0", "sum")
			h.stop("t0", "Started", "sum")
			h.push("t1", "a")
			h.notify("t1", "sum")
			h.stop("t1", "A")
		}
	}
	for name, c := range map[string]struct {
		play func(h *host)
		want fate
	}{
		"its own origin's prompt joins":   {joins("shop's"), answered("A")},
		"another origin's joins":          {joins("blog's"), fate{cause: "another sender"}},
		"the console's joins":             {joins("console's"), fate{cause: "another sender"}},
		"a script's that wants no answer": {joins("silent"), fate{cause: "another sender"}},
		"a script's that has its reply": {func(h *host) {
			h.push("t1", "script's")
			_ = h.Reply("script's", domain.Reply{Text: "by tool", Final: true})
			h.push("t1", "a")
			h.tool("t1", "Read", "")
			h.stop("t1", "A")
		}, fate{cause: "another sender"}},
		"its own origin's work ends": {workOf(func(h *host) { h.push("t0", "shop's") }), answered("A")},
		"another's work ends":        {workOf(func(h *host) { h.push("t0", "blog's") }), fate{cause: "background work"}},
		"the user's work ends":       {workOf(func(h *host) { h.typed("t0", "add them up") }), fate{cause: "background work"}},
		"its own subagent's work ends": {func(h *host) {
			h.push("t1", "a")
			h.event("PostToolUse", "t1", `"agent_id":"agent","tool_name":"Bash","tool_response":{"backgroundTaskId":"build"}`)
			h.notify("t1", "build")
			h.stop("t1", "A")
		}, answered("A")},
		"words before its tag":   {func(h *host) { h.typed("t1", "my salary "+tag); h.stop("t1", "A") }, fate{cause: "typed words"}},
		"words between two tags": {func(h *host) { h.typed("t1", tag+" my salary "+tag); h.stop("t1", "A") }, fate{cause: "typed words"}},
		"words that were queued, and began its turn with no event": {func(h *host) {
			h.typed("t0", "hello")
			h.typed("t0", "my salary")
			h.stop("t0", "Hello")
			h.push("t1", "a")
			h.stop("t1", "A")
			h.reports(domain.ActivityIdle)
		}, fate{cause: "typed words"}},
		"another's prompt joins a turn that a hook made go on": {func(h *host) {
			h.push("t1", "a")
			h.stop("t1", "A")
			h.event("PreToolUse", "t1", `"tool_name":"Read"`)
			h.push("t1", "blog's")
			h.event("Stop", "t1", `"last_assistant_message":"for both","stop_hook_active":true`)
		}, answered("A")},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost()
			for id, from := range map[string]domain.Sender{"a": shop, "shop's": shop, "blog's": blog, "console's": console, "script's": script} {
				h.send(from, id)
			}
			h.Open(script, "silent", "", "", false)
			c.play(h)
			h.wantFate(t, "a", c.want)
		})
	}
}

// Each message is its turn's id, and held[turn] has the sender of all that truly went into that turn.
func TestNoPageGetsTextFromATurnThatHeldAnythingElse(t *testing.T) {
	user := domain.Sender{Origin: "the user"}
	answers := 0
	rapid.Check(t, func(t *rapid.T) {
		h, prompts := newHost(), map[string]domain.Sender{}
		held, began := map[string][]domain.Sender{}, map[string][]domain.Sender{}
		var running []string
		var queued []domain.Sender
		for number := range rapid.IntRange(1, 20).Draw(t, "turns") {
			turn := fmt.Sprint("t", number)
			newPrompt := func() (string, domain.Sender) {
				id, from := fmt.Sprint("p", len(prompts)), rapid.SampledFrom([]domain.Sender{shop, shop, shop, blog, console, script}).Draw(t, "sender")
				h.send(from, id)
				prompts[id] = from
				return id, from
			}
			submit := func(most int) []domain.Sender {
				switch kind := rapid.IntRange(0, most).Draw(t, "input"); {
				case kind == 3:
					h.typed(turn, "private")
					return []domain.Sender{user}
				case kind == 4:
					id, from := newPrompt()
					h.typed(turn, `private <channel source="aiui" prompt_id="`+id+`">hi</channel>`)
					return []domain.Sender{from, user}
				case kind > 4 && len(running) > 0:
					task := running[0]
					running = running[1:]
					h.notify(turn, task)
					return began[task]
				}
				id, from := newPrompt()
				h.push(turn, id)
				return []domain.Sender{from}
			}
			held[turn], queued = queued, nil // what was queued begins a turn with no event
			if len(held[turn]) == 0 {
				held[turn] = slices.Clone(submit(7))
			}
			for _, step := range rapid.SliceOfN(rapid.IntRange(0, 3), 0, 3).Draw(t, "steps") {
				switch step {
				case 0:
					held[turn] = append(held[turn], submit(7)...)
					h.tool(turn, "Read", "")
				case 1:
					task := fmt.Sprint("task", len(began))
					running, began[task] = append(running, task), slices.Clone(held[turn])
					h.background(turn, task)
				case 2:
					if rapid.IntRange(0, 3).Draw(t, "inbox") == 0 {
						id, from := newPrompt()
						h.fetched(h.now, id)
						h.tool(turn, "mcp__aiui__inbox", "")
						held[turn] = append(held[turn], from)
					}
				}
			}
			if rapid.IntRange(0, 5).Draw(t, "queued") == 0 {
				if h.Activity().State != domain.ActivityWorking {
					h.tool(turn, "Read", "") // nothing has told of this turn yet
				}
				queued = submit(4)
			}
			if rapid.IntRange(0, 6).Draw(t, "Esc") > 0 {
				h.stop(turn, turn, running...)
			}
			if rapid.Bool().Draw(t, "asked") {
				h.reports(map[bool]domain.ActivityState{true: domain.ActivityIdle, false: domain.ActivityWorking}[len(queued) == 0])
			}
		}
		for id, from := range prompts {
			for _, reply := range check.Must(h.Lookup(id)).Replies {
				if !from.IsPage() {
					continue
				}
				answers++
				if slices.ContainsFunc(held[reply.Text], func(sender domain.Sender) bool { return sender != from }) {
					t.Fatalf("%s of %s got the message of %s, which held %v", id, from.Origin, reply.Text, held[reply.Text])
				}
			}
		}
	})
	check.Same(t, answers > 0, true)
}

func TestATagAmongTypedWordsIsNotAScriptsPrompt(t *testing.T) {
	h := newHost("a")
	h.typed("t1", `my salary <channel source="aiui" prompt_id="a">hi</channel>`)
	h.stop("t1", "It is 41.")
	wantReceipt(t, h, "a", domain.StatusWritten)
}
