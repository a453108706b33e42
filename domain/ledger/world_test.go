package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// world is a model of Claude Code and of the relay inside it. Each turn's last message is the turn's id.
type world struct {
	*session
	draw *rapid.T
	// dropsPushes is the channel's state. A push that is neither dropped nor taken stays in latePushes for a while.
	dropsPushes bool
	latePushes  []string
	// inputs wait inside the client, and run as one turn. "" stands for typed words.
	inputs   []string
	turn     string
	turns    int
	refusing bool
	// byRelay has each prompt that has been submitted, as the relay remembers it.
	byRelay  map[string]bool
	outcomes []ledger.RelayOutcome
	// held lists what went into each turn, and turnsOf the turns that each prompt went into.
	held, turnsOf map[string][]string
}

// step lets a tenth of a second pass, in which the host acts on what it was sent.
func (w *world) step() {
	w.wait(100 * time.Millisecond)
	for _, id := range take(&w.pushes) {
		switch {
		case w.dropsPushes:
		case rapid.IntRange(0, 5).Draw(w.draw, "late") == 0:
			w.latePushes = append(w.latePushes, id)
		default:
			w.arrive(id)
		}
	}
	for _, id := range take(&w.relayed) {
		switch _, pushed := w.byRelay[id]; {
		case pushed:
			w.outcomes = append(w.outcomes, ledger.RelayOutcome{Kind: ledger.Pushed, ID: id})
		case w.refusing || w.turn != "" || len(w.inputs) > 0:
			w.outcomes = append(w.outcomes, ledger.RelayOutcome{Kind: ledger.Postponed, ID: id})
		default:
			w.byRelay[id], w.inputs = true, append(w.inputs, id)
		}
	}
	for _, turn := range take(&w.aborts) {
		if turn == w.turn {
			w.outcomes = append(w.outcomes, ledger.RelayOutcome{Kind: ledger.Aborted, ID: turn})
			w.end("Interrupt")
		}
	}
	if w.turn == "" && len(w.inputs) > 0 {
		w.begin()
	}
	w.report()
}

func take[Item any](list *[]Item) (taken []Item) {
	taken, *list = *list, nil
	return taken
}

// arrive takes a push, unless the relay has brought its prompt.
func (w *world) arrive(id string) {
	if w.byRelay[id] {
		w.outcomes = append(w.outcomes, ledger.RelayOutcome{Kind: ledger.Pushed, ID: id})
		return
	}
	w.byRelay[id], w.inputs = false, append(w.inputs, id)
}

func (w *world) begin() {
	w.turns++
	turn := fmt.Sprint("t", w.turns)
	for _, id := range take(&w.inputs) {
		text := "typed"
		if id != "" {
			text = domain.Prompt{Meta: map[string]string{"prompt_id": id}}.Tag()
		}
		if w.eventNow("UserPromptSubmit", turn, fmt.Sprintf(`"prompt":%q`, text)); !w.order.Block {
			w.turn, w.held[turn], w.turnsOf[id] = turn, append(w.held[turn], id), append(w.turnsOf[id], turn)
		}
	}
	w.report()
	w.wait(300 * time.Millisecond) // no model answers sooner, and two submissions within that would count as one batch
}

func (w *world) end(event string) {
	if w.turn != "" {
		w.eventNow(event, w.turn, fmt.Sprintf(`"last_assistant_message":%q`, w.turn))
		w.turn = ""
	}
}

func (w *world) report() {
	w.state = domain.ActivityIdle
	if w.turn != "" || len(w.inputs) > 0 {
		w.state = domain.ActivityWorking
	}
	if now := (ledger.RelayState{State: w.state, Refusing: w.refusing}); w.call != nil && (now != w.call.RelayState || len(w.outcomes) > 0) {
		w.relay(now, take(&w.outcomes)...)
	}
	w.tick()
}

func (w *world) types() {
	w.refusing, w.inputs = false, append(w.inputs, "")
	w.report()
}

func (w *world) act(action string, prompts *[]string) {
	switch action {
	case "send":
		id := fmt.Sprint("p", len(*prompts))
		*prompts = append(*prompts, id)
		w.Open(rapid.SampledFrom([]domain.Sender{shop, blog, console, script}).Draw(w.draw, "sender"), id, "", "", true)
		if check.Must(w.Admit(ledger.Parcel{Prompt: domain.Prompt{ID: id}}, w.now)) {
			w.pushes = append(w.pushes, id)
			w.Written(id)
		}
	case "stop":
		if len(*prompts) > 0 {
			w.askToStop(rapid.SampledFrom(*prompts).Draw(w.draw, "stopped"))
		}
	case "type":
		w.types()
	case "Esc":
		w.refusing = w.refusing || w.turn != ""
		w.end("Interrupt")
	case "Stop", "StopFailure":
		w.end(action)
	case "tool":
		if w.turn != "" {
			if w.eventNow("PreToolUse", w.turn, `"tool_name":"Read"`); w.order.Halt {
				w.turn = ""
			}
		}
	case "late push":
		for _, id := range take(&w.latePushes) {
			w.arrive(id)
		}
	case "pause":
		for range 25 {
			w.step()
		}
	}
	w.step()
}

func TestNoPromptIsLostWithoutACauseDoubledOrGivenAnothersAnswer(t *testing.T) {
	actions := []string{"send", "send", "send", "stop", "type", "Esc", "Stop", "Stop", "Stop", "StopFailure", "tool", "late push", "pause", "pause"}
	seen := map[string]int{}
	rapid.Check(t, func(draw *rapid.T) {
		w := &world{
			session: newSession(t, ledger.Options{Hooks: true, CanAskHost: true}), draw: draw, dropsPushes: rapid.Bool().Draw(draw, "channels are off"),
			byRelay: map[string]bool{}, held: map[string][]string{}, turnsOf: map[string][]string{},
		}
		lossRate := rapid.SampledFrom([]int{0, 0, 1, 3}).Draw(draw, "loss in ten")
		w.lost = func() bool { return rapid.IntRange(0, 9).Draw(draw, "kept") < lossRate }
		if rapid.IntRange(0, 3).Draw(draw, "relay") > 0 {
			w.relay(idle)
		}
		var prompts []string
		for _, action := range rapid.SliceOfN(rapid.SampledFrom(actions), 10, 60).Draw(draw, "actions") {
			w.act(action, &prompts)
		}
		// The user comes back, and every turn from then on ends well.
		w.lost = nil
		w.act("Stop", &prompts)
		w.types()
		for range 4*len(prompts) + 8 {
			w.act("pause", &prompts)
			w.act("Stop", &prompts)
		}

		for _, id := range prompts {
			receipt, turns := check.Must(w.Lookup(id)), w.turnsOf[id]
			switch {
			case len(turns) > 1:
				draw.Fatalf("%s reached the model in the turns %v", id, turns)
			case receipt.Status != domain.StatusAnswered && receipt.Unanswered == "", receipt.Standing != domain.Standing{}:
				draw.Fatalf("%s is left as %+v", id, receipt)
			case len(receipt.Replies) > 0 && !slices.Equal(turns, []string{receipt.Replies[0].Text}):
				draw.Fatalf("%s was in the turns %v, and got %v", id, turns, receipt.Replies)
			case receipt.Status == domain.StatusNotSent && len(turns) > 0 && lossRate == 0:
				draw.Fatalf("%s is called not sent, and was in %v", id, turns)
			// Only a push that turns up after its time can share a turn with another prompt.
			case w.dropsPushes && len(turns) > 0 && slices.ContainsFunc(w.held[turns[0]], func(other string) bool { return other != id && other != "" }):
				draw.Fatalf("%s held %v", turns[0], w.held[turns[0]])
			}
			seen[fmt.Sprint(receipt.Status, w.byRelay[id])]++
		}
	})
	for _, kind := range []string{"answered true", "answered false", "written false", "not-sent false"} {
		check.Same(t, []any{kind, seen[strings.Replace(kind, " ", "", 1)] > 0}, []any{kind, true})
	}
}
