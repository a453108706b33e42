package turns

import (
	"slices"
	"time"
)

const (
	// maxSessions bounds what is kept of other sessions, whose command hooks report to every server.
	maxSessions = 64
	// QuietTime is how long after an event the host's own report of its state is
	// believed. Around a turn's start and end, the two disagree for a moment.
	QuietTime = time.Second
)

// Machine follows the turns of every session that reports to this server. Its
// methods return what follows for prompts, in order. The zero value is ready to
// use, and it is not safe for concurrent use.
type Machine struct {
	sessions []*session // the one heard from last is last
	// home is the session that this server belongs to, once that is known.
	home *session
	// fetched holds inbox prompts that no turn is known to hold yet.
	fetched []claim
}

// Apply takes the next event.
func (m *Machine) Apply(event Event) Result {
	s, outcomes := m.sessionOf(event.Session)
	// After /clear the same host has a new session, which begins with a submission.
	if event.Kind == Prompted || event.FromHost && (m.home == nil || event.Kind.isSubmission()) {
		m.home = s
	}
	if event.Kind == Prompted {
		m.Release(event.Prompt.ID) // a prompt that is submitted again belongs to its new turn alone
	}
	var fetched []claim
	if s == m.home && event.Agent == "" && event.Kind != Decided && !s.isLate(event) && !s.isHalted(event) {
		fetched, m.fetched = m.fetched, nil
	}
	result := s.apply(event, fetched)
	result.Outcomes = append(outcomes, result.Outcomes...)
	return result
}

// Fetch records that an inbox call, which began at the given time, handed a prompt to the model.
func (m *Machine) Fetch(prompt Prompt, callBegan time.Time) {
	fetched := claim{prompt: prompt, fetched: true}
	// A long call outlives its turn, and must not be taken for part of a later one.
	if m.home != nil && m.home.turn.open && !m.home.turn.began.After(callBegan) {
		m.home.fetch(fetched)
		return
	}
	m.fetched = append(m.fetched, fetched)
}

// Release forgets a prompt.
func (m *Machine) Release(prompt string) {
	m.fetched = slices.DeleteFunc(m.fetched, func(c claim) bool { return c.prompt.ID == prompt })
	for _, s := range m.sessions {
		s.release(prompt)
	}
}

// HostState takes the host's own report of its state, which was asked for at the
// given time. Where the host has no Interrupt hook, it is the only sign of Esc.
func (m *Machine) HostState(state State, asked time.Time) (outcomes []Outcome) {
	if m.home == nil || state != Unknown && asked.Sub(m.home.lastHeard) < QuietTime {
		return nil
	}
	m.home.dialogs.correct(state)
	for _, s := range m.sessions {
		s.hostAsked = true
		switch state {
		case Idle:
			outcomes = append(outcomes, s.idle()...)
		case Unknown: // the turn's id is then the best evidence that there is
			outcomes = append(outcomes, s.confirmDoubts()...)
		default: // the host went on to another turn, which may well be a queued prompt's
			s.barDoubts()
		}
	}
	return outcomes
}

// Undecided reports whether some prompt's outcome waits only for [Machine.HostState].
func (m *Machine) Undecided() bool { return slices.ContainsFunc(m.sessions, (*session).undecided) }

// Activity returns what this server's session is doing, and with which tool if that is known.
func (m *Machine) Activity() (state State, tool string) {
	switch {
	case m.home == nil:
		return Unknown, ""
	case len(m.home.dialogs) > 0:
		return Waiting, m.home.dialogs[0].tool
	case m.home.turn.open:
		return Working, m.home.turn.tool
	}
	return Idle, ""
}

// PendingNote returns the note of a prompt whose background work still runs, or "".
func (m *Machine) PendingNote(prompt string) string {
	for _, s := range m.sessions {
		for _, job := range s.jobs {
			if job.prompt.ID == prompt {
				return job.note
			}
		}
	}
	return ""
}

// ForgetMessages drops every message that the model has written so far, but for answers that are about to be given.
func (m *Machine) ForgetMessages() {
	for _, s := range m.sessions {
		s.turn.message, s.turn.answered = "", nil
		for i := range s.jobs {
			s.jobs[i].note = ""
		}
	}
}

// sessionOf returns a session, and the outcomes of any that was dropped to make room for it.
func (m *Machine) sessionOf(id string) (s *session, dropped []Outcome) {
	s = &session{id: id}
	if i := slices.IndexFunc(m.sessions, func(s *session) bool { return s.id == id }); i >= 0 {
		s = m.sessions[i]
		m.sessions = slices.Delete(m.sessions, i, i+1)
	}
	if len(m.sessions) == maxSessions {
		oldest := slices.IndexFunc(m.sessions, func(s *session) bool { return s != m.home })
		dropped = m.sessions[oldest].idle()
		m.sessions = slices.Delete(m.sessions, oldest, oldest+1)
	}
	m.sessions = append(m.sessions, s)
	return s, dropped
}

func without(list []string, item string) []string {
	return slices.DeleteFunc(list, func(other string) bool { return other == item })
}
