package turns

import (
	"cmp"
	"time"
)

// fetch is what one inbox call gave the model.
type fetch struct {
	senders senders
	latest  Prompt
}

// Fetch records that an inbox call, which began at the given time, handed a prompt to the model.
func (m *Machine) Fetch(prompt Prompt, callBegan time.Time) {
	fetched := member{prompt: prompt, fetched: true}
	// A call can outlive its turn, and must not be taken for part of a later one.
	if m.turn.open && !m.turn.began.After(callBegan) {
		m.admitFromInbox(fetched)
	} else {
		m.fetched = append(m.fetched, fetched)
	}
}

// UsesInbox reports whether the running turn has called the inbox, and so is likely to call it again.
func (m *Machine) UsesInbox() bool { return m.turn.open && m.turn.usesInbox }

// admitFetched gives the event's turn the prompts that were fetched outside any known turn.
func (m *Machine) admitFetched(event Event) {
	for _, fetched := range m.fetched {
		// Only the end of the inbox call itself shows that this is the turn that has the prompt.
		if event.Kind != ToolEnded || !event.callsInbox() {
			fetched.withheld = causeUnproven
		}
		m.admitFromInbox(fetched)
	}
	m.fetched = nil
}

// admitFromInbox adds a fetched prompt to the turn. Words that were typed during the call reach the model along with it.
func (m *Machine) admitFromInbox(fetched member) {
	t := &m.turn
	if isFirstOfItsCall := t.lastFetch.latest.ID == ""; isFirstOfItsCall {
		for i, earlier := range t.members { // the turn's last message will not be about these
			t.members[i].withheld = cmp.Or(earlier.withheld, causeNextFetch)
		}
	}
	t.admit(fetched)
	t.lastFetch = fetch{t.lastFetch.senders.with(fetched.prompt.input()).with(m.backlog...), fetched.prompt}
	if fetched.withheld != "" {
		t.lastFetch.senders = t.lastFetch.senders.with(typedWords)
	}
}
