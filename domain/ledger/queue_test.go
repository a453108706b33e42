package ledger_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// session adds a dispatcher's duties to a host: it ticks after every change, keeps the clock, and does what the ticks ask.
type session struct {
	*host
	t *testing.T
	// pushes and relayed list the prompts that went each way, and aborts the turns that the relay was to end.
	pushes, relayed, aborts []string
	// state is the host's answer when it is asked, and asks counts that.
	state domain.ActivityState
	asks  int
	next  time.Time
	// call is the relay's open call, if it is loaded.
	call *ledger.RelayReport
}

func newSession(t *testing.T, options ledger.Options) *session {
	return &session{host: newHostWith(options), t: t, state: domain.ActivityIdle}
}

func (s *session) tick() {
	tasks := s.Tick(s.now, func() bool { return false })
	s.next = tasks.Next
	for _, parcel := range tasks.Push {
		s.pushes = append(s.pushes, parcel.ID)
		s.Written(parcel.ID)
	}
	if tasks.AskHost {
		s.asks++
		s.HostState(s.state, s.now)
	}
	if s.call != nil {
		if order, done := s.RelayOrder(*s.call); done {
			if order.Submit != nil {
				s.relayed = append(s.relayed, order.Submit.ID)
			} else if order.Abort != "" {
				s.aborts = append(s.aborts, order.Abort)
			}
			s.relay(s.call.RelayState)
		}
	}
	if len(tasks.Push) > 0 || tasks.AskHost {
		s.tick()
	}
}

// relay has the relay make a call.
func (s *session) relay(state ledger.RelayState, outcomes ...ledger.RelayOutcome) {
	call := &ledger.RelayReport{Run: "run", Number: 1, At: s.now, RelayState: state, Outcomes: outcomes}
	if s.call != nil {
		call.Number += s.call.Number
		s.EndRelayCall(s.now)
	}
	s.call = call
	s.BeginRelayCall(*call, s.now)
	s.tick()
}

func (s *session) wait(duration time.Duration) {
	end := s.now.Add(duration)
	for s.tick(); !s.next.IsZero() && !s.next.After(end); s.tick() {
		s.now = s.next
	}
	s.now = end
}

// post sends a script's prompt. One whose id begins with "now" joins the running turn.
func (s *session) post(ids ...string) {
	for _, id := range ids {
		s.Open(script, id, "", "", true)
		if check.Must(s.Admit(ledger.Parcel{Prompt: domain.Prompt{ID: id}, Now: strings.HasPrefix(id, "now")}, s.now)) {
			s.pushes = append(s.pushes, id)
			s.Written(id)
		}
		s.tick()
	}
}

// hook fires an event half a second after the last.
func (s *session) hook(name, turn, fields string) {
	s.wait(500 * time.Millisecond)
	s.eventNow(name, turn, fields)
	s.tick()
}

func (s *session) begins(turn, id string) {
	s.hook("UserPromptSubmit", turn, fmt.Sprintf(`"prompt":%q`, domain.Prompt{Meta: map[string]string{"prompt_id": id}}.Tag()))
}
func (s *session) types(turn string) { s.hook("UserPromptSubmit", turn, `"prompt":"typed"`) }
func (s *session) ends(turn string) {
	s.hook("Stop", turn, fmt.Sprintf(`"last_assistant_message":%q`, turn))
}

func (s *session) wantSent(pushes, relayed string) {
	s.t.Helper()
	check.Same(s.t, []string{strings.Join(s.pushes, " "), strings.Join(s.relayed, " ")}, []string{pushes, relayed})
}

// want checks a prompt's status and position, and that it waits, or has no answer, for a reason with these words.
func (s *session) want(id string, status domain.Status, position int, reason string) {
	s.t.Helper()
	receipt := check.Must(s.Lookup(id))
	check.Same(s.t, []any{receipt.Status, receipt.Position}, []any{status, position})
	check.Same(s.t, receipt.Waiting+receipt.Unanswered != "", reason != "")
	check.Mentions(s.t, receipt.Waiting+receipt.Unanswered, reason)
}

var (
	idle     = ledger.RelayState{State: domain.ActivityIdle}
	working  = ledger.RelayState{State: domain.ActivityWorking}
	refusing = ledger.RelayState{State: domain.ActivityIdle, Refusing: true}
)

// byRelay returns a session whose pushes are known to be dropped.
func byRelay(t *testing.T) *session {
	s := newSession(t, ledger.Options{Hooks: true, CanAskHost: true})
	s.relay(idle)
	s.post("first")
	s.wait(2 * time.Second)
	s.begins("t0", "first")
	s.ends("t0")
	s.wantSent("first", "first")
	s.pushes, s.relayed = nil, nil
	return s
}

func TestWithNoHooksEveryPromptIsPushedAtOnce(t *testing.T) {
	s := newSession(t, ledger.Options{CanAskHost: true})
	s.post("a", "b")
	s.wait(time.Hour)
	s.wantSent("a b", "")
	s.want("b", domain.StatusWritten, 0, "")
	check.Same(t, s.asks, 0)

	check.Same(t, s.askToStop("a"), "stopping")
	s.wait(5 * time.Second)
	s.want("a", domain.StatusWritten, 0, "no hooks")
}

func TestOnePromptGoesForEachTurn(t *testing.T) {
	s := newSession(t, ledger.Options{Hooks: true})
	s.post("a", "b", "c", "d")
	s.want("c", domain.StatusQueued, 2, "a turn of its own")
	s.begins("t1", "a")
	s.post("now")
	check.OK(t, s.SendNow("d", s.now))
	check.Same(t, s.askToStop("b"), "withdrawn")
	s.wait(time.Minute)
	s.wantSent("a now d", "")
	s.want("b", domain.StatusNotSent, 0, "withdrawn")
	s.want("c", domain.StatusQueued, 1, "busy")
	check.Mentions(t, s.SendNow("d", s.now), "no longer queued")

	s.begins("t1", "now")
	s.begins("t1", "d")
	s.hook("PostToolUse", "t1", `"tool_name":"Bash","tool_response":{"backgroundTaskId":"serve"}`)
	s.hook("Stop", "t1", `"background_tasks":[{"id":"serve"}]`)
	s.wantSent("a now d c", "")
}

func TestAfterEscPromptsWaitUntilTheUserHasTyped(t *testing.T) {
	for name, types := range map[string]func(s *session){
		"words":             func(s *session) { s.types("t2"); s.ends("t2") },
		"words typed ahead": func(s *session) { s.ends("t2") },
		"the prompt again":  func(s *session) { s.begins("t2", "a"); s.ends("t2") },
		"a slash command":   func(s *session) { s.relay(idle); s.relay(ledger.RelayState{State: domain.ActivityIdle, Commands: 1}) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, ledger.Options{Hooks: true})
			s.post("a", "b")
			s.begins("t1", "a")
			s.hook("Interrupt", "t1", `"reason":"stop"`)
			s.wait(time.Hour)
			s.want("b", domain.StatusQueued, 1, "until you have typed")
			types(s)
			s.wantSent("a b", "")
		})
	}
}

func TestAfterAnAPIErrorOnlyANewPromptGoes(t *testing.T) {
	s := newSession(t, ledger.Options{Hooks: true})
	s.post("a", "held")
	s.begins("t1", "a")
	s.hook("StopFailure", "t1", `"error":"overloaded"`)
	s.wait(time.Hour)
	s.post("new", "newer")
	s.want("held", domain.StatusQueued, 2, "API error")
	s.begins("t2", "new")
	s.ends("t2")
	s.wantSent("a new held", "")
}

func TestNoClockRunsWhileTheHostSaysThatItIsNotIdle(t *testing.T) {
	s := newSession(t, ledger.Options{Hooks: true, CanAskHost: true, WhyNotTaken: func() string { return "The flag." }})
	s.state = domain.ActivityWaiting
	s.post("a", "b")
	s.wait(time.Minute)
	s.want("a", domain.StatusWritten, 0, "waits for an answer")
	s.begins("t1", "a")
	s.state = domain.ActivityWorking
	s.ends("t1")
	s.wait(time.Minute)
	s.wantSent("a", "")

	s.state = domain.ActivityIdle
	s.wait(8 * time.Second)
	s.want("b", domain.StatusWritten, 0, "channel. The flag.")
	check.Same(t, s.Delivery().Way, domain.WayNone)
	asks := s.asks
	s.wait(time.Hour)
	check.Same(t, s.asks, asks)
	s.begins("t2", "b")
	s.want("b", domain.StatusSeen, 0, "")
	check.Same(t, s.Delivery().Way, domain.WayChannel)
}

func TestBackgroundWorkHoldsNothingUpThoughTheHostCallsItselfBusy(t *testing.T) {
	s := newSession(t, ledger.Options{Hooks: true, CanAskHost: true})
	s.state = domain.ActivityWorking
	s.types("t1")
	s.post("a")
	s.hook("Stop", "t1", `"background_tasks":[{"id":"serve"}]`)
	s.wantSent("a", "")
}

func TestALostStopDoesNotHoldTheQueue(t *testing.T) {
	for canAsk, within := range map[bool]time.Duration{true: 10 * time.Second, false: 30 * time.Minute} {
		s := newSession(t, ledger.Options{Hooks: true, CanAskHost: canAsk})
		s.types("t1")
		s.post("a")
		s.wait(within - time.Second)
		s.wantSent("", "")
		s.wait(time.Second)
		s.wantSent("a", "")
	}
}

func TestAPushThatTurnsUpMakesTheChannelTheWayAgain(t *testing.T) {
	s := byRelay(t)
	s.post("a")
	s.begins("t1", "a")
	s.ends("t1")
	s.relay(idle, ledger.RelayOutcome{Kind: ledger.Pushed, ID: "first"})
	s.post("b")
	s.wantSent("b", "a")
	check.Same(t, s.asks, 0)
}

func TestWhileTheHostRefusesTheRelayNothingPasses(t *testing.T) {
	s := byRelay(t)
	s.post("a")
	s.relay(refusing, ledger.RelayOutcome{Kind: ledger.Postponed, ID: "a"})
	s.post("now")
	s.wait(time.Hour)
	s.want("now", domain.StatusQueued, 1, "takes nothing from the relay")
	s.want("a", domain.StatusQueued, 2, "takes nothing from the relay")
	check.Same(t, errors.Is(s.SendNow("a", s.now), domain.ErrNotNow), true)
	s.relay(working)
	s.wantSent("", "a now")
}

func TestARelayThatStandsDownGivesItsCauseAfterFiveSeconds(t *testing.T) {
	s := newSession(t, ledger.Options{Hooks: true})
	s.relay(idle)
	s.post("a")
	s.wait(2 * time.Second)
	s.relay(idle, ledger.RelayOutcome{Kind: ledger.Forbidden, ID: "a", Cause: "The policy."})
	s.wait(3*time.Second - time.Millisecond)
	s.want("a", domain.StatusWritten, 0, "")
	s.wait(time.Millisecond)
	s.want("a", domain.StatusWritten, 0, "The policy.")
	s.post("b")
	s.wantSent("a b", "a")
}

func TestTheRelayEndsAStoppedTurnAndTheOneThatItsCommandBegins(t *testing.T) {
	s := byRelay(t)
	s.post("a", "b")
	s.relay(working)
	s.begins("t1", "a")
	s.post("now")
	s.begins("t1", "now")
	s.hook("PostToolUse", "t1", `"tool_name":"Read"`)
	s.hook("PreToolUse", "t1", `"tool_name":"Bash","tool_use_id":"use"`)
	check.Same(t, check.Must(s.Stop("a", s.now)), domain.StopResult{State: domain.StopStopping, AtOnce: true, Also: []string{"now"}})
	s.tick()
	check.Same(t, s.Standing("a"), domain.Standing{Running: true, Stopping: true})
	s.hook("Interrupt", "t1", `"reason":"other"`)
	s.want("a", domain.StatusSeen, 0, "goes on in the background")
	check.Same(t, s.Standing("a"), domain.Standing{})

	s.relay(idle, ledger.RelayOutcome{Kind: ledger.Aborted, ID: "t1"})
	s.begins("t2", "b")
	check.Same(t, s.order, turns.Order{Withdrawn: []string{"a", "now"}})
	s.ends("t2")
	s.hook("UserPromptSubmit", "t3", `"prompt":"<task-notification><task-id>x</task-id><tool-use-id>use</tool-use-id><status>completed</status>"`)
	check.Same(t, s.aborts, []string{"t1", "t3"})
}

func TestAStopOfAPromptThatIsNeverTakenEnds(t *testing.T) {
	s := newSession(t, ledger.Options{Hooks: true})
	s.relay(idle)
	s.post("a", "b")
	check.Same(t, s.askToStop("a"), "stopping")
	s.wait(5 * time.Second)
	s.want("a", domain.StatusWritten, 0, "never took it")
	s.wantSent("a b", "")
	s.begins("t1", "a")
	check.Same(t, s.order, turns.Order{Block: true})
}

func TestAReportThatASlowHookHeldUpEndsNoTurn(t *testing.T) {
	s := byRelay(t)
	s.post("a")
	made := s.now
	s.begins("t1", "a")
	s.call, s.now = nil, s.now.Add(3*time.Second)
	s.BeginRelayCall(ledger.RelayReport{Run: "run", Number: 99, At: made, RelayState: idle}, s.now)
	s.ends("t1")
	s.wantFate(t, "a", answered("t1"))
}

func TestTheQueueEndsWithItsServer(t *testing.T) {
	keys := map[string]domain.Status{}
	s := newSession(t, ledger.Options{Hooks: true, SaveIdempotencyKey: func(digest, _ string, status domain.Status) { keys[digest] = status }})
	s.post("a")
	s.Open(script, "b", "k", "", false)
	check.Must(s.Admit(ledger.Parcel{Prompt: domain.Prompt{ID: "b"}, KeyDigest: "digest"}, s.now))
	check.Same(t, keys["digest"], domain.StatusQueued)
	s.Close()
	s.tick()
	s.want("a", domain.StatusWritten, 0, "before it saw Claude Code take")
	s.want("b", domain.StatusNotSent, 0, "while this was queued")
	check.Same(t, keys["digest"], domain.StatusNotSent)
}

func TestTheInboxHandsOverOnePromptAtATimeAndSaysWhoWatches(t *testing.T) {
	s := newSession(t, ledger.Options{Inbox: true, Hooks: true})
	s.post("a", "b")
	s.wait(time.Hour)
	s.want("a", domain.StatusQueued, 1, "nobody is watching")
	s.types("t1")
	s.hook("PreToolUse", "t1", `"tool_name":"mcp__aiui__inbox"`)
	check.Same(t, s.Fetch(s.now), []ledger.Parcel{{Prompt: domain.Prompt{ID: "a"}}})
	s.tick()
	s.want("b", domain.StatusQueued, 1, "Claude is watching")
	mark := s.BeginFetch()
	check.Same(t, s.UserWaits(mark), false)
	s.types("t1")
	check.Same(t, []bool{s.UserWaits(mark), s.UserWaits(s.BeginFetch())}, []bool{true, true})
}

func TestLimitQueueKeepsEveryPromptThatItHolds(t *testing.T) {
	s := newSession(t, ledger.Options{Hooks: true})
	s.post("running")
	s.begins("t1", "running")
	for i := range 1000 {
		s.post(strconv.Itoa(i))
	}
	s.Open(script, "one more", "", "", false)
	_, err := s.Admit(ledger.Parcel{Prompt: domain.Prompt{ID: "one more"}}, s.now)
	check.Mentions(t, err, "1,000 prompts or 8 MiB")
	s.want("999", domain.StatusQueued, 1000, "busy")
	s.ends("t1")
	s.wantFate(t, "running", answered("t1"))
	s.want("0", domain.StatusWritten, 0, "")
}
