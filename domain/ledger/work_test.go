package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// begin reports a tool's start, as a step of that name. agent is empty for the main one.
func (h *host) begin(turn, agent, name string) {
	h.event("PreToolUse", turn, fmt.Sprintf(`"agent_id":%q,"tool_name":"Bash","tool_use_id":%q`, agent, name))
}

func (h *host) end(turn, agent, name string) {
	h.event("PostToolUse", turn, fmt.Sprintf(`"agent_id":%q,"tool_name":"Bash","tool_use_id":%q`, agent, name))
}

func (h *host) step(turn, name string) {
	h.begin(turn, "", name)
	h.end(turn, "", name)
}

// launch has the first turn begin a background subagent, named agent.
func (h *host) launch() { h.tool("t1", "Agent", `"status":"async_launched","agentId":"agent"`) }

// fetch is a call of the inbox in the first turn.
func (h *host) fetch(ids ...string) {
	h.event("PreToolUse", "t1", `"tool_name":"mcp__aiui__inbox"`)
	h.fetched(h.now, ids...)
	h.tool("t1", "mcp__aiui__inbox", "")
}

// steps names a prompt's steps, with "…" after one that runs and "!" after one that has failed.
func (h *host) steps(id string) string {
	var names []string
	if work := check.Must(h.Lookup(id)).Work; work != nil {
		for _, step := range work.Steps {
			names = append(names, step.Summary+map[domain.StepState]string{domain.StepRunning: "…", domain.StepFailed: "!"}[step.State])
		}
	}
	return strings.Join(names, " ")
}

// threeSenders has a and a2 from the shop, and b from the blog.
func threeSenders() *host {
	h := newHost()
	h.send(shop, "a")
	h.send(shop, "a2")
	h.send(blog, "b")
	return h
}

func TestWhoseStepItIs(t *testing.T) {
	for name, c := range map[string]struct {
		play     func(h *host)
		a, a2, b string
	}{
		"its turn's": {play: func(h *host) {
			h.push("t1", "a")
			h.step("t1", "one")
			h.begin("t1", "", "two")
			h.event("PostToolUseFailure", "t1", `"tool_use_id":"two"`)
			h.begin("t1", "", "three")
		}, a: "one two! three…"},
		"one that outlasts its turn has failed": {play: func(h *host) { h.push("t1", "a"); h.begin("t1", "", "one"); h.stop("t1", "A") }, a: "one!"},
		"of several, the latest":                {play: func(h *host) { h.push("t1", "a"); h.step("t1", "one"); h.push("t1", "a2"); h.step("t1", "two") }, a: "one", a2: "two"},
		"after its reply": {play: func(h *host) {
			h.push("t1", "a")
			_ = h.Reply("a", domain.Reply{Text: "A", Final: true})
			h.step("t1", "one")
		}, a: "one"},
		"not once another sender joins": {play: func(h *host) {
			h.push("t1", "a")
			h.begin("t1", "", "one")
			h.push("t1", "b")
			h.end("t1", "", "one")
			h.step("t1", "two")
		}, a: "one"},
		"not once the user's work ends in it": {play: func(h *host) { h.push("t1", "a"); h.notify("t1", "theirs"); h.step("t1", "one") }},
		"a turn that its work begins": {play: func(h *host) {
			h.push("t1", "a")
			h.background("t1", "build")
			h.stop("t1", "Started", "build")
			h.notify("t2", "build")
			h.step("t2", "one")
		}, a: "one"},
		"a subagent's, also during a later turn": {play: func(h *host) {
			h.push("t1", "a")
			h.begin("t1", "foreground", "one")
			h.end("t1", "foreground", "one")
			h.launch()
			h.begin("t1", "agent", "two")
			h.stop("t1", "Asked", "agent")
			h.push("t2", "b")
			h.end("t1", "agent", "two")
			h.begin("t1", "agent", "three")
			h.step("t2", "four")
			h.notify("t2", "agent")
		}, a: "one two three!", b: "four"},
		"not the user's subagent's": {play: func(h *host) {
			h.typed("t1", "private")
			h.launch()
			h.stop("t1", "Asked", "agent")
			h.push("t2", "a")
			h.begin("t1", "agent", "one")
			h.begin("t2", "agent", "two")
		}},
		"not a subagent's once the user has typed into its turn": {play: func(h *host) {
			h.push("t1", "a")
			h.launch()
			h.typed("t1", "private")
			h.begin("t1", "agent", "one")
			h.stop("t1", "Asked", "agent")
			h.begin("t1", "agent", "two")
		}},
		"the inbox, from one hand-over to the next": {play: func(h *host) {
			h.typed("t1", "watch it")
			h.step("t1", "before")
			h.fetch("a", "a2")
			h.step("t1", "one")
			h.fetch()
			h.step("t1", "between")
			h.fetch("b")
			h.step("t1", "two")
			h.typed("t1", "private")
			h.step("t1", "after")
		}, a2: "one", b: "two"},
		"not a hand-over of two senders": {play: func(h *host) { h.typed("t1", "check it"); h.fetch("a", "b"); h.step("t1", "one") }},
		"not a hand-over along with typed words": {play: func(h *host) {
			h.typed("t1", "watch it")
			h.event("PreToolUse", "t1", `"tool_name":"mcp__aiui__inbox"`)
			h.typed("t1", "private")
			h.fetched(h.now, "a")
			h.tool("t1", "mcp__aiui__inbox", "")
			h.step("t1", "one")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			h := threeSenders()
			c.play(h)
			check.Same(t, []string{h.steps("a"), h.steps("a2"), h.steps("b")}, []string{c.a, c.a2, c.b})
		})
	}
}

func TestLimitStepsOfOnePrompt(t *testing.T) {
	h := newHost("a")
	h.push("t1", "a")
	for i := range 202 {
		h.step("t1", fmt.Sprint(i))
	}
	h.begin("t1", "", "current")
	work := check.Must(h.Lookup("a")).Work
	check.Same(t, []any{len(work.Steps), work.OmittedSteps, work.Steps[198].Summary}, []any{200, 3, "198"})
	check.Same(t, work.Steps[199], domain.Step{Index: 202, Tool: work.Steps[0].Tool, Summary: "current", State: domain.StepRunning})
}
