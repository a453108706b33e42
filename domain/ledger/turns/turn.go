package turns

import (
	"slices"
	"time"
)

// turn is the model's work from one submission to its stop.
type turn struct {
	// id is the host's, which changes within a batch, and number is ours.
	id     string
	number int
	began  time.Time
	open   bool
	// private is set once the turn may hold what the user typed.
	private bool
	senders senders
	members []member

	usesInbox bool
	lastFetch fetch

	// joinedAfterStop is set if a prompt came after a stop was asked for.
	joinedAfterStop bool
	// aborting is set once the relay has been told to end the turn, and halted once it or a hook has.
	aborting, halted bool

	// tasks is the background work that this turn began, and that has not ended.
	tasks []string
	// tools holds the main agent's tools that have begun and not ended, oldest first.
	tools []Event
	// answered lists the prompts that got message, in case the turn goes on and ends with another.
	answered []Prompt
	message  string
}

// member is a prompt that a turn holds.
type member struct {
	prompt Prompt
	// fetched is set for a prompt that came by the inbox.
	fetched bool
	// withheld, if set, is why the prompt must not get the turn's last message.
	// The model may still use the reply tool, so the wait lasts as long as the turn.
	withheld string
	// joinedLate is set for a prompt that was submitted in mid-turn. The host may
	// report such a prompt at once, and still keep it for the next turn.
	joinedLate bool
	// stop is set once the prompt's sender has asked for that.
	stop bool
	// tasks is work from the prompt's earlier turns that has not ended.
	tasks []string
}

func (t *turn) admit(m member) {
	t.members = append(t.members, m)
	t.senders = t.senders.with(m.prompt.input())
}

// unknownSender stands for the user at the terminal, and for any input whose sender is not known.
const unknownSender = ""

// input is something that went into a turn.
type input struct {
	sender string
	// cause tells another sender's page why it does not get the turn's last message.
	cause string
}

var typedWords = input{unknownSender, causePrivate}

// senders has one input for each sender who has put anything into a turn. It stops
// at two, since all that is ever asked is whether a turn was one sender's alone.
type senders []input

func (s senders) with(inputs ...input) senders {
	for _, added := range inputs {
		if len(s) < 2 && !slices.ContainsFunc(s, func(in input) bool { return in.sender == added.sender }) {
			s = append(slices.Clip(s), added)
		}
	}
	return s
}

// otherThan returns a cause if the turn has held anything that is not this sender's, and else "".
func (s senders) otherThan(sender string) string {
	for _, in := range s {
		if in.sender != sender {
			return in.cause
		}
	}
	return ""
}

// only returns the one sender whose input the turn has held, or else unknownSender.
func (s senders) only() string {
	if len(s) == 1 {
		return s[0].sender
	}
	return unknownSender
}
