package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestEachAnswerReachesItsOwnPrompt(t *testing.T) {
	for name, c := range map[string]struct {
		play func(h *host)
		a, b fate
	}{
		"a turn's last message": {func(h *host) { h.push("t1", "a"); h.stop("t1", "A"); h.push("t2", "b"); h.stop("t2", "B") }, answered("A"), answered("B")},
		"an API error": {play: func(h *host) {
			h.push("t1", "a")
			h.event("StopFailure", "t1", `"error":"rate_limit","last_assistant_message":"Limit reached"`)
		}, a: fate{cause: "API error: Limit reached"}},
		"no words":       {play: func(h *host) { h.push("t1", "a"); h.stop("t1", " \n") }, a: fate{cause: "no words"}},
		"a huge message": {play: func(h *host) { h.push("t1", "a"); h.stop("t1", strings.Repeat("x", 4<<20+1)) }, a: fate{cause: "4 MiB"}},
		"a new turn": {func(h *host) {
			h.push("t1", "a")
			h.after(251*time.Millisecond).push("t2", "b")
			h.stop("t2", "B")
		}, fate{cause: "a new turn"}, answered("B")},
		"a batch": {func(h *host) {
			h.push("t1", "a")
			h.after(250*time.Millisecond).push("t2", "b")
			h.stop("t2", "both")
		}, answered("both"), answered("both")},
		"no batch across another event": {func(h *host) {
			h.push("t1", "a")
			h.after(time.Millisecond).tool("t1", "Read", "")
			h.after(time.Millisecond).push("t2", "b")
			h.stop("t2", "B")
		}, fate{cause: "a new turn"}, answered("B")},
		"a batch with typed text": {play: func(h *host) {
			h.typed("t1", "private")
			h.after(time.Millisecond).push("t2", "a")
			h.stop("t2", "private")
		}, a: fate{cause: "private"}},
		"Esc": {play: func(h *host) { h.push("t1", "a"); h.reports(domain.ActivityIdle) }, a: fate{cause: "Esc"}},
		"Esc, then Enter on the text that it put back": {play: func(h *host) {
			h.push("t1", "a")
			h.reports(domain.ActivityIdle)
			h.push("t2", "a")
			h.stop("t2", "A")
		}, a: answered("A")},
		"a report of idle from before the turn": {play: func(h *host) {
			h.push("t1", "a")
			h.HostState(domain.ActivityIdle, h.now.Add(-time.Millisecond))
			h.stop("t1", "A")
		}, a: answered("A")},
		"typed text in mid-turn": {play: func(h *host) { h.push("t1", "a"); h.typed("t1", "private"); h.stop("t1", "private") }, a: fate{cause: "private"}},
		"joining a typed turn": {play: func(h *host) {
			h.typed("t1", "private")
			h.push("t1", "a")
			h.tool("t1", "Read", "")
			h.stop("t1", "private")
		}, a: fate{cause: "private"}},
		"joining before a tool's result": {func(h *host) {
			h.push("t1", "a")
			h.push("t1", "b")
			h.tool("t1", "Read", "")
			h.stop("t1", "both")
		}, answered("both"), answered("both")},
		"joining late, and the host falls idle": {func(h *host) {
			h.push("t1", "a")
			h.push("t1", "b")
			h.stop("t1", "both")
			h.reports(domain.ActivityIdle)
		}, answered("both"), answered("both")},
		"queued, and run as the next turn": {func(h *host) {
			h.push("t1", "a")
			h.push("t1", "b")
			h.stop("t1", "A")
			h.reports(domain.ActivityWorking)
			h.stop("t2", "B, or what the user typed")
		}, answered("A"), fate{cause: "nothing shows"}},
		"lost events": {play: func(h *host) { h.push("t1", "a"); h.stop("t3", "private") }, a: fate{cause: "a new turn"}},
		"a late event of an old turn": {play: func(h *host) {
			h.typed("t1", "private")
			h.push("t2", "a")
			h.tool("t1", "Read", "")
			h.stop("t2", "A")
		}, a: answered("A")},
		"a turn that another hook made go on": {play: func(h *host) {
			h.push("t1", "a")
			h.stop("t1", "A")
			h.stop("t1", "A")
			h.event("Stop", "t1", `"last_assistant_message":"corrected","stop_hook_active":true`)
		}, a: answered("A", "corrected")},
		"the reply tool first": {play: func(h *host) {
			h.push("t1", "a")
			_ = h.Reply("a", domain.Reply{Text: "by tool", Final: true})
			h.stop("t1", "Sent.")
		}, a: answered("by tool")},
		"the reply tool after Esc": {play: func(h *host) {
			h.push("t1", "a")
			h.typed("t2", "go on")
			_ = h.Reply("a", domain.Reply{Text: "late", Final: true})
			_ = h.Reply("a", domain.Reply{Text: "corrected", Final: true})
		}, a: answered("late", "corrected")},

		"background work, with turns in between": {func(h *host) {
			h.push("t1", "a")
			h.background("t1", "build")
			h.stop("t1", "Started", "build")
			h.typed("t2", "private")
			h.stop("t2", "private", "build")
			h.push("t3", "b")
			h.stop("t3", "B", "build")
			h.reports(domain.ActivityIdle)
			h.notify("t4", "build")
			h.stop("t4", "Built")
		}, answered("Started…", "Built"), answered("B")},
		"two pieces of work": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "one")
			h.background("t1", "two")
			h.stop("t1", "Started", "one", "two")
			h.notify("t2", "two")
			h.stop("t2", "Half", "one")
			h.notify("t3", "one")
			h.stop("t3", "Done")
		}, a: answered("Started…", "Half…", "Done")},
		"work that ends in mid-turn": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "build")
			h.notify("t1", "build")
			h.notify("t1", "older")
			h.stop("t1", "Built")
		}, a: answered("Built")},
		"work that ends during the last request": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "build")
			h.stop("t1", "Started")
			h.after(40*time.Millisecond).notify("t2", "build")
			h.stop("t2", "Built")
		}, a: answered("Started…", "Built")},
		"work that ends with no notification": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "build")
			h.stop("t1", "Built")
			h.reports(domain.ActivityIdle)
		}, a: answered("Built…", "Built")},
		"work that the turn stops": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "build")
			h.tool("t1", "TaskStop", `"task_id":"build"`)
			h.stop("t1", "Stopped")
		}, a: answered("Stopped")},
		"work that ends within a private turn": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "build")
			h.stop("t1", "Started", "build")
			h.typed("t2", "private")
			h.notify("t2", "build")
			h.stop("t2", "private")
		}, a: fate{[]string{"Started…"}, "work has ended"}},
		"a monitor, whose event names a status": {play: func(h *host) {
			h.push("t1", "a")
			h.tool("t1", "Monitor", `"taskId":"watch"`)
			h.tool("t1", "TaskUpdate", `"taskId":"1"`)
			h.stop("t1", "Watching", "watch")
			h.typed("t2", "<task-notification><task-id>watch</task-id><event><status>500</status></event></task-notification>")
			h.stop("t2", "Halfway", "watch")
			h.notify("t3", "watch")
			h.stop("t3", "Done")
		}, a: answered("Watching…", "Halfway…", "Done")},
		"Esc beside a dev server": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "serve")
			h.event("Interrupt", "t1", `"reason":"stop"`)
		}, a: fate{cause: "Esc"}},
		"a background subagent": {func(h *host) {
			h.push("t1", "a")
			h.tool("t1", "Agent", `"status":"async_launched","agentId":"agent"`)
			h.stop("t1", "Asked", "agent")
			h.push("t2", "b")
			h.event("PostToolUse", "t1", `"agent_id":"agent","tool_name":"Bash","tool_response":{"backgroundTaskId":"its own"}`)
			h.stop("t2", "B", "agent")
			h.notify("t3", "agent")
			h.stop("t3", "Found")
		}, answered("Asked…", "Found"), answered("B")},

		"the inbox": {play: func(h *host) { h.typed("t1", "check it"); h.fetched(h.now, "a"); h.stop("t1", "A") }, a: answered("A")},
		"the inbox, in a turn with no submission": {play: func(h *host) {
			h.fetched(h.now, "a")
			h.tool("t1", "mcp__aiui__inbox", "")
			h.stop("t1", "A")
		}, a: answered("A")},
		"an inbox call that outlived its turn": {play: func(h *host) {
			h.typed("t1", "watch it")
			called := h.now
			h.stop("t1", "Watching")
			h.typed("t2", "private")
			h.fetched(called, "a")
			h.stop("t2", "private")
		}, a: fate{cause: "nothing shows"}},
		"the inbox, where the model goes on to the next with no reply": {func(h *host) {
			h.typed("t1", "watch it")
			h.fetch("a")
			h.fetch("b")
			h.fetch()
			h.stop("t1", "B")
		}, fate{cause: "went on to the next"}, answered("B")},
		"a cancelled inbox call": {play: func(h *host) {
			h.typed("t1", "check it")
			h.fetched(h.now, "a")
			h.Unfetch(domain.Prompt{ID: "a"})
			h.stop("t1", "Nothing came")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost("a", "b")
			c.play(h)
			h.wantFate(t, "a", c.a)
			h.wantFate(t, "b", c.b)
		})
	}
}

func TestActivityFollowsTheEventsAndTheHost(t *testing.T) {
	h := newHost("a")
	want := func(state domain.ActivityState, tool string) {
		t.Helper()
		check.Same(t, h.Activity(), domain.Activity{State: state, Tool: tool})
	}
	want(domain.ActivityUnknown, "")

	h.push("t1", "a")
	want(domain.ActivityWorking, "")
	h.event("PermissionRequest", "t1", `"tool_name":"Bash"`)
	h.tool("t1", "Read", "")
	want(domain.ActivityWaiting, "Bash")
	h.reports(domain.ActivityWorking)
	want(domain.ActivityWorking, "Bash")
	h.tool("t1", "Bash", "")
	want(domain.ActivityWorking, "")
	h.event("PermissionRequest", "t1", `"tool_name":"Edit","agent_id":"agent"`)
	h.stop("t1", "A")
	want(domain.ActivityWaiting, "Edit")
	h.event("PostToolUseFailure", "t1", `"tool_name":"Edit","agent_id":"agent"`)
	want(domain.ActivityIdle, "")

	h.typed("v1", "hi")
	h.reports(domain.ActivityWaiting)
	want(domain.ActivityWaiting, "")
	h.reports(domain.ActivityIdle)
	want(domain.ActivityIdle, "")
}

// Each message is its turn's id, and holds[prompt] lists the turns that truly held that prompt.
func TestNoPromptGetsAnotherTurnsMessageWhateverIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h, holds := newHost(), map[string][]string{}
		lossRate := rapid.IntRange(0, 6).Draw(t, "loss in ten")
		h.lost = func() bool { return rapid.IntRange(0, 9).Draw(t, "kept") < lossRate }
		var running, queued []string
		waitingFor := map[string][]string{} // the prompts of the turn that began each task

		for number := range rapid.IntRange(1, 25).Draw(t, "turns") {
			turn := fmt.Sprint("t", number)
			held := queued // a queued prompt runs as the next turn, with no second submission
			queued = nil
			newPrompt := func() string {
				id := fmt.Sprint("p", len(holds))
				h.send(script, id)
				holds[id] = nil
				return id
			}
			endWork := func() (prompts []string) {
				task := rapid.SampledFrom(running).Draw(t, "task")
				running = slices.DeleteFunc(running, func(other string) bool { return other == task })
				h.notify(turn, task)
				return waitingFor[task]
			}
			switch start := rapid.IntRange(0, 2).Draw(t, "start"); {
			case len(held) > 0:
				h.reports(domain.ActivityWorking)
			case start == 0:
				h.typed(turn, "private")
			case start == 1 && len(running) > 0:
				held = slices.Clone(endWork())
			default:
				held = []string{newPrompt()}
				h.push(turn, held[0])
			}
			var begun []string
			for _, step := range rapid.SliceOfN(rapid.IntRange(0, 4), 0, 4).Draw(t, "steps") {
				switch {
				case step == 0:
					held = append(held, newPrompt())
					h.push(turn, held[len(held)-1])
				case step == 1:
					task := fmt.Sprint(turn, " task ", len(begun))
					begun, running = append(begun, task), append(running, task)
					h.background(turn, task)
				case step == 2 && len(running) > 0:
					held = append(held, endWork()...)
				case step == 3:
					h.typed(turn, "private")
				default:
					h.tool(turn, "Read", "")
				}
			}
			for _, id := range held {
				holds[id] = append(holds[id], turn)
			}
			for _, task := range begun {
				waitingFor[task] = held
			}
			// A prompt that is reported on queueing carries the wrong turn's id, and only the events after it show that.
			if lossRate == 0 && rapid.IntRange(0, 4).Draw(t, "queued") == 0 {
				queued = []string{newPrompt()}
				h.push(turn, queued[0])
			}
			if rapid.IntRange(0, 4).Draw(t, "Esc") > 0 {
				h.stop(turn, turn, running...)
			}
			if len(queued) == 0 && rapid.Bool().Draw(t, "asked") {
				h.reports(domain.ActivityIdle)
			}
		}
		for id, turns := range holds {
			for _, reply := range check.Must(h.Lookup(id)).Replies {
				if !slices.Contains(turns, reply.Text) {
					t.Fatalf("%s was in the turns %v, and got the message of %s", id, turns, reply.Text)
				}
			}
		}
	})
}
