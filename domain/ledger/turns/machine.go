package turns

import (
	"cmp"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// batchWindow is how close two submissions with different turn ids must be to count as delivered together.
	batchWindow = 250 * time.Millisecond
	keptTurnIDs = 8
	maxTasks    = 256
	maxTools    = 64
)

// Machine follows the turns of one session. Its methods return what follows for
// prompts, in order. The zero value is ready to use, and it is not safe for concurrent use.
type Machine struct {
	// heard is set once anything is known of the session.
	heard bool
	turn  turn
	// earlier holds the ids of the latest turns before this one.
	earlier []string
	// lastEvent is the time of the main agent's latest event. afterSubmission is set if that event began a turn.
	lastEvent       time.Time
	afterSubmission bool
	// interrupted is set from an Esc until the user has typed.
	interrupted bool

	// backlog is what was submitted in mid-turn. The host may keep it for the next turn, which then begins with no event.
	backlog []input
	// haltBacklog is set if all of the backlog was stopped with its turn.
	haltBacklog bool
	// hostAsked is set once the host has told its state since the latest event.
	hostAsked bool
	// untold lists the prompts whose turn the relay ended. The model learns of that with its next submission.
	untold []string

	// inBackground is set while any background work may run, whoever began it.
	inBackground bool
	// agentRuns is set while any of that work is an agent's, which may change files at any time.
	agentRuns   bool
	tasks       []task
	jobs        []job
	fetched     []member
	unconfirmed []unconfirmed
	dialogs     dialogs
}

// Apply takes the next event.
func (m *Machine) Apply(event Event) Result {
	m.heard = true
	if event.AgentRuns || event.Running != nil && event.Agent == "" {
		m.agentRuns = event.AgentRuns
	}
	if event.Kind == Prompted {
		m.Release(event.Prompt.ID) // a prompt that is submitted again belongs to its new turn alone
	}
	switch {
	case m.isHalted(event):
		m.dialogs.apply(Event{Kind: Interrupted, Agent: event.Agent})
		return Result{Order: Order{Halt: event.canHalt()}}
	case event.Agent != "" || event.Kind == Decided:
		m.afterSubmission = false
		m.dialogs.apply(event)
		m.noteSubagentsTask(event)
		return m.withStep(Result{}, event)
	case m.isLate(event):
		m.afterSubmission = false
		return Result{}
	}
	outcomes, together := m.enterTurn(event)
	m.lastEvent, m.afterSubmission, m.hostAsked = event.At, together && event.Kind.IsSubmission(), false
	if m.turn.halted {
		return Result{Outcomes: outcomes, Order: Order{Halt: event.canHalt()}}
	}
	m.admitFetched(event)
	backlog := m.backlog
	outcomes = append(outcomes, m.applyToTurn(event, together)...)
	m.dialogs.apply(event)
	order, stopped := m.enforceStop(event, backlog)
	return m.withStep(Result{Outcomes: append(outcomes, stopped...), Order: order, Current: true}, event)
}

func (m *Machine) applyToTurn(event Event, together bool) []Outcome {
	switch event.Kind {
	case Prompted:
		m.prompted(event, together)
	case Notified:
		m.notified(event, together)
	case Typed:
		m.typed(together)
	case ToolBegan, Asked:
		m.toolBegan(event)
	case ToolEnded:
		m.toolEnded(event)
	case Stopped, Failed:
		return m.endTurn(event)
	case Interrupted:
		if m.turn.aborting {
			return m.aborted()
		}
		m.interrupted = true
		return m.abandon(causeEsc)
	}
	return nil
}

// Release forgets a prompt.
func (m *Machine) Release(prompt string) {
	isIt := func(each member) bool { return each.prompt.ID == prompt }
	if m.turn.lastFetch.latest.ID == prompt {
		m.turn.lastFetch = fetch{}
	}
	m.fetched = slices.DeleteFunc(m.fetched, isIt)
	m.turn.members = slices.DeleteFunc(m.turn.members, isIt)
	m.turn.answered = slices.DeleteFunc(m.turn.answered, func(p Prompt) bool { return p.ID == prompt })
	m.unconfirmed = slices.DeleteFunc(m.unconfirmed, func(u unconfirmed) bool { return isIt(u.member) })
	m.jobs = slices.DeleteFunc(m.jobs, func(j job) bool { return j.prompt.ID == prompt })
}

// ForgetMessages drops every message that the model has written so far, but for answers that are about to be given.
func (m *Machine) ForgetMessages() {
	m.turn.message, m.turn.answered = "", nil
	for i := range m.jobs {
		m.jobs[i].note = ""
	}
}

// isLate reports whether an event belongs to a turn that another has followed.
func (m *Machine) isLate(event Event) bool {
	return !event.Kind.IsSubmission() && event.Turn != m.turn.id && slices.Contains(m.earlier, event.Turn)
}

// enterTurn makes the event's turn the current one. together reports whether the
// event begins that turn, alone or in a batch, as opposed to coming in mid-turn.
func (m *Machine) enterTurn(event Event) (outcomes []Outcome, together bool) {
	submission := event.Kind.IsSubmission()
	sameID := event.Turn == "" || event.Turn == m.turn.id
	inBatch := submission && m.turn.open && m.afterSubmission && event.At.Sub(m.lastEvent) <= batchWindow
	switch {
	case inBatch && event.Turn != "":
		m.turn.id = event.Turn // the stop has only the batch's last id
		return nil, true
	case sameID && (m.turn.open || !submission):
		m.turn.open, m.turn.halted = true, false
		return nil, false
	}

	// The backlog begins its turn with no event, so even a turn's first event may come in mid-turn.
	together = len(m.unconfirmed)+len(m.backlog) == 0
	outcomes = m.abandon(causeNewTurn)
	if m.turn.id != "" {
		m.earlier = appendBounded(m.earlier, m.turn.id, keptTurnIDs)
	}
	m.turn = turn{id: event.Turn, number: m.turn.number + 1, began: event.At, open: true, senders: senders{}.with(m.backlog...)}
	if !submission { // a turn whose submission was not reported could have begun with anything
		m.turn.private, m.turn.senders, m.interrupted = true, m.turn.senders.with(typedWords), false
		m.turn.open, m.turn.halted = !m.haltBacklog, m.haltBacklog
	}
	m.backlog, m.haltBacklog = nil, false
	m.dialogs.closeMainAgents()
	for _, u := range m.unconfirmed {
		m.turn.members = append(m.turn.members, member{prompt: u.prompt, withheld: causeUnproven, stop: u.stop})
	}
	m.unconfirmed = nil
	for i := range m.jobs {
		m.jobs[i].turnsSince = true
	}
	return outcomes, together
}

// submit takes an input into the turn. One that came in mid-turn may go into the next instead.
func (m *Machine) submit(in input, together bool) {
	m.turn.senders, m.turn.lastFetch = m.turn.senders.with(in), fetch{}
	if !together && m.turn.id != "" && !slices.Contains(m.backlog, in) {
		m.backlog = append(m.backlog, in)
	}
}

func (m *Machine) prompted(event Event, together bool) {
	joined := member{prompt: event.Prompt, stop: event.StopWanted}
	if event.Turn != "" {
		joined.joinedLate = !together
		if m.turn.private {
			joined.withheld = causePrivate
		}
	}
	m.turn.joinedAfterStop = m.turn.joinedAfterStop || m.turn.hasStop()
	m.submit(event.Prompt.input(), together)
	if event.WithWords {
		m.submit(typedWords, together)
	}
	m.turn.admit(joined)
}

func (m *Machine) typed(together bool) {
	m.submit(typedWords, together)
	m.turn.private, m.turn.answered, m.interrupted = true, nil, false
	for i := range m.turn.members {
		m.turn.members[i].withheld = cmp.Or(m.turn.members[i].withheld, causePrivate)
	}
}

func (m *Machine) toolBegan(event Event) {
	t := &m.turn
	// A dialog has no id, and is mostly about a tool that has begun already.
	if event.Kind == ToolBegan || !slices.ContainsFunc(t.tools, func(begun Event) bool { return begun.Tool == event.Tool }) {
		t.tools = appendBounded(t.tools, event, maxTools)
	}
	if event.callsInbox() {
		t.usesInbox, t.lastFetch = true, fetch{}
	}
}

func (m *Machine) toolEnded(event Event) {
	t := &m.turn
	t.tools = slices.DeleteFunc(t.tools, func(begun Event) bool {
		return begun.Tool == event.Tool && (begun.ToolUse == event.ToolUse || begun.ToolUse == "")
	})
	// The host hands its backlog to the model along with a tool's result.
	m.backlog = nil
	for i := range t.members {
		t.members[i].joinedLate = false
	}
	if event.Turn != "" && event.Task != "" && len(t.tasks) < maxTasks {
		t.tasks = append(t.tasks, event.Task)
		m.noteTask(t.newTask(event.Task))
	}
	if event.StoppedTask != "" {
		m.endTask(event.StoppedTask)
	}
}

// Activity returns what the session is doing.
func (m *Machine) Activity() domain.Activity {
	switch tools := m.turn.tools; {
	case !m.heard:
		return domain.Activity{State: domain.ActivityUnknown}
	case len(m.dialogs) > 0:
		return domain.Activity{State: domain.ActivityWaiting, Tool: m.dialogs[0].tool}
	case len(tools) > 0:
		return domain.Activity{State: domain.ActivityWorking, Tool: tools[len(tools)-1].Tool}
	case m.turn.open:
		return domain.Activity{State: domain.ActivityWorking}
	}
	return domain.Activity{State: domain.ActivityIdle}
}

// appendBounded appends an item, and lets the oldest go if the list would be longer than most.
func appendBounded[Item any](list []Item, item Item, most int) []Item {
	return append(list[max(0, len(list)-most+1):], item)
}
