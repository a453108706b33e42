package ledger_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func (h *host) askToStop(id string) string {
	result, err := h.Stop(id, h.now)
	if errors.Is(err, domain.ErrOver) {
		return "over"
	}
	return string(result.State)
}

func TestHowAStopIsCarried(t *testing.T) {
	halt, none, tell := turns.Order{Halt: true}, turns.Order{}, turns.Order{Withdrawn: []string{"a"}}
	type scene struct {
		*host
		stop func(want string)
		gets func(want turns.Order)
	}
	for name, c := range map[string]struct {
		play  func(s scene)
		a, a2 fate
	}{
		"not yet seen": {play: func(s scene) {
			s.stop("stopping")
			s.push("t1", "a")
			s.gets(turns.Order{Block: true})
			s.stop("over")
		}, a: fate{cause: "withdrawn"}},
		"not yet seen, and pasted among typed words": {play: func(s scene) {
			s.stop("stopping")
			s.typed("t1", `see <channel source="aiui" prompt_id="a">hi</channel>`)
			s.gets(tell)
		}, a: fate{cause: "withdrawn"}},
		"a dialog's hook cannot tell the model, so the next one does": {play: func(s scene) {
			s.push("t1", "a")
			s.typed("t1", "private")
			s.stop("telling")
			s.event("PermissionRequest", "t1", `"tool_name":"Bash"`)
			s.gets(none)
			s.end("t1", "", "one")
			s.gets(tell)
		}, a: fate{cause: "withdrawn"}},
		"a subagent that its turn left working for it, though another prompt began that": {func(s scene) {
			s.push("t1", "a2")
			s.event("PostToolUse", "t1", `"agent_id":"foreground","tool_name":"Agent","tool_response":{"agentId":"inner"}`)
			s.push("t1", "a")
			s.step("t1", "one")
			s.stop("stopping")
			s.begin("t1", "", "two")
			s.typed("t2", "go on")
			s.begin("t1", "inner", "three")
			s.gets(halt)
		}, fate{cause: "stopped"}, fate{cause: "stopped"}},
		"after its final reply": {play: func(s scene) {
			s.push("t1", "a")
			_ = s.Reply("a", domain.Reply{Text: "On it", Final: true})
			s.stop("stopping")
			s.begin("t1", "", "one")
			s.gets(halt)
			s.stop("over")
		}, a: answered("On it")},
		"every tool of the batch is denied, and the next turn's is not": {func(s scene) {
			s.push("t1", "a2")
			s.push("t1", "a")
			s.step("t1", "one")
			s.stop("stopping")
			for _, agent := range []string{"foreground", "", "", "foreground"} {
				s.begin("t1", agent, "denied")
				s.gets(halt)
			}
			check.Same(t, []any{s.Activity().State, s.steps("a")}, []any{domain.ActivityIdle, "one"})
			s.typed("t2", "go on")
			s.begin("t2", "", "two")
			s.gets(none)
		}, fate{cause: "stopped"}, fate{cause: "stopped"}},
		"a running tool ends the turn, unless it fails": {play: func(s scene) {
			s.push("t1", "a")
			s.begin("t1", "", "one")
			s.begin("t1", "", "two")
			s.stop("stopping")
			s.event("PostToolUseFailure", "t1", `"tool_use_id":"one"`)
			s.gets(none)
			s.end("t1", "", "two")
			s.gets(halt)
			check.Same(t, s.steps("a"), "one! two")
		}, a: fate{cause: "stopped"}},
		"the answer comes first": {play: func(s scene) {
			s.push("t1", "a")
			s.stop("stopping")
			s.host.stop("t1", "A")
			s.stop("over")
			s.push("t2", "b")
			s.begin("t2", "", "one")
			s.gets(none)
		}, a: answered("A")},
		"another sender joins first": {play: func(s scene) {
			s.push("t1", "a")
			s.stop("stopping")
			s.push("t1", "b")
			s.gets(tell)
			s.begin("t1", "", "one")
			s.gets(none)
		}, a: fate{cause: "withdrawn"}},
		"its sender's next prompt is not stopped with it": {func(s scene) {
			s.push("t1", "a")
			s.stop("stopping")
			s.push("t1", "a2")
			s.gets(tell)
			s.step("t1", "one")
			s.host.stop("t1", "A2")
		}, fate{cause: "withdrawn"}, answered("A2")},
		"a prompt that was queued is stopped in the turn that it begins": {func(s scene) {
			s.push("t1", "a")
			s.push("t1", "a2")
			s.stop("stopping")
			s.begin("t1", "", "one")
			s.begin("t2", "", "two")
			s.gets(halt)
		}, fate{cause: "stopped"}, fate{cause: "stopped"}},
		"by the inbox, only the main agent is told": {play: func(s scene) {
			s.typed("t1", "check it")
			s.fetch("a")
			s.stop("telling")
			s.begin("t1", "foreground", "one")
			s.gets(none)
			s.begin("t1", "", "two")
			s.gets(tell)
		}, a: fate{cause: "withdrawn"}},
		"only background work is left": {play: func(s scene) {
			s.push("t1", "a")
			s.launch()
			s.background("t1", "build")
			s.host.stop("t1", "Started", "agent", "build")
			s.stop("stopping")
			s.begin("t1", "agent", "one")
			s.gets(halt)
			s.notify("t2", "agent")
			s.begin("t2", "", "two")
			s.gets(halt)
			s.typed("t3", "private")
			s.notify("t3", "build")
			s.begin("t3", "", "three")
			s.gets(none)
		}, a: fate{[]string{"Started…"}, "still runs"}},
		"the turn ends first, and leaves work": {play: func(s scene) {
			s.push("t1", "a")
			s.background("t1", "build")
			s.stop("stopping")
			s.host.stop("t1", "Started", "build")
			s.notify("t2", "build")
			s.host.stop("t2", "Built")
		}, a: fate{cause: "still runs"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := threeSenders()
			c.play(scene{h, func(want string) {
				t.Helper()
				check.Same(t, h.askToStop("a"), want)
			}, func(want turns.Order) {
				t.Helper()
				check.Same(t, h.order, want)
			}})
			h.wantFate(t, "a", c.a)
			h.wantFate(t, "a2", c.a2)
		})
	}
}

func TestAPromptThatAskedForNoAnswerCanBeStoppedUntilItsTurnEnds(t *testing.T) {
	h := newHost()
	for _, id := range []string{"stopped", "ended"} {
		h.Open(script, id, "", "", false)
		h.Written(id)
	}
	h.push("t1", "stopped")
	check.Same(t, h.askToStop("stopped"), "stopping")
	h.begin("t1", "", "one")
	h.wantFate(t, "stopped", fate{cause: "stopped"})
	h.push("t2", "ended")
	h.stop("t2", "Done")
	check.Same(t, h.askToStop("ended"), "over")
}

// The model of the host obeys orders. held has the sender of all that has gone into the running turn.
func TestNoStepOrStopReachesATurnOfAnyoneElses(t *testing.T) {
	user := domain.Sender{Origin: "the user"}
	halts, steps := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		h, prompts := newHost(), []domain.Sender{}
		began, heldAt, asked := map[string][]domain.Sender{}, map[string][]domain.Sender{}, map[domain.Sender]bool{}
		var running []string
		onlyOf := func(held []domain.Sender, sender domain.Sender) bool {
			return !slices.ContainsFunc(held, func(other domain.Sender) bool { return other != sender })
		}
		for number := range rapid.IntRange(1, 15).Draw(t, "turns") {
			turn := fmt.Sprint("t", number)
			var held []domain.Sender
			submit := func() {
				switch kind := rapid.IntRange(0, 5).Draw(t, "input"); {
				case kind == 3:
					h.typed(turn, "private")
					held = append(held, user)
				case kind > 3 && len(running) > 0:
					h.notify(turn, running[0])
					held, running = append(held, began[running[0]]...), running[1:]
				default:
					from := rapid.SampledFrom([]domain.Sender{shop, shop, blog, script}).Draw(t, "sender")
					h.send(from, fmt.Sprint(len(prompts)))
					h.push(turn, fmt.Sprint(len(prompts)))
					held, prompts = append(held, from), append(prompts, from)
				}
			}
			submit()
			for _, action := range rapid.SliceOfN(rapid.IntRange(0, 4), 0, 5).Draw(t, "actions") {
				name := fmt.Sprint("step", len(heldAt))
				if action == 0 {
					submit()
				} else if action == 1 && len(prompts) > 0 {
					latest := max(0, len(prompts)-1-rapid.IntRange(0, 2).Draw(t, "back"))
					asked[prompts[latest]] = true
					h.askToStop(fmt.Sprint(latest))
				}
				heldAt[name] = slices.Clone(held)
				if h.begin(turn, "", name); h.order.Halt {
					break
				}
				if action == 2 {
					running, began[name] = append(running, name), heldAt[name]
					h.background(turn, name)
				}
				h.end(turn, "", name)
			}
			if !h.order.Halt {
				h.stop(turn, turn, running...)
				continue
			}
			halts++
			if !onlyOf(held, held[0]) || !asked[held[0]] {
				t.Fatalf("%s was halted, and held %v", turn, held)
			}
			h.reports(domain.ActivityIdle)
		}
		for id, from := range prompts {
			for name := range strings.FieldsSeq(h.steps(fmt.Sprint(id))) {
				steps++
				if !onlyOf(heldAt[name], from) || heldAt[name] == nil {
					t.Fatalf("the prompt %d of %v has %s, whose turn held %v", id, from, name, heldAt[name])
				}
			}
		}
	})
	check.Same(t, halts > 0 && steps > 0, true)
}
