// Package turns works out, from Claude Code's hook events, which message answers
// which prompt, when no answer is coming, and what the session is doing.
//
// Any event may be lost. So a message goes to a prompt only if the events that
// did come show that its turn held that prompt; in doubt there is no answer.
package turns

import (
	"strings"
	"time"
)

// Kind is what an [Event] reports.
type Kind int

// The first three are submissions: a message went into the conversation.
const (
	// Prompted is the submission of one of this server's prompts.
	Prompted Kind = iota
	// Notified is the submission of the news that a background task has ended, or has something to tell.
	Notified
	// Typed is the submission of anything else, such as what the user typed.
	Typed
	ToolBegan
	ToolEnded
	// Asked means that a dialog waits for the user's permission or answer.
	Asked
	// Decided means that the server has answered such a dialog.
	Decided
	Stopped
	// Failed is the end of a turn by an API error.
	Failed
	// Interrupted is the end of a turn by Esc, or by a no at a dialog.
	Interrupted
)

func (k Kind) isSubmission() bool { return k <= Typed }

// Prompt is one of this server's prompts.
type Prompt struct {
	ID string
	// Sender is the same for all prompts of one sender.
	Sender string
	// FromPage keeps from it every message that may answer anyone else.
	FromPage bool
}

func (p Prompt) input() input { return input{p.Sender, causeOtherSender} }

// Event is one report from a session's hooks.
type Event struct {
	Kind Kind
	At   time.Time
	// Turn is the host's id for the turn, which older hosts do not give. Agent is set within a subagent.
	Session, Turn, Agent string
	// FromHost is set if the event is known to come from the process that started this server.
	FromHost bool
	// TakesOrders is set if the hook that reported the event can pass an [Order] to the host.
	TakesOrders bool

	// Prompt is the one that was submitted. WithWords is set if typed words came along.
	Prompt    Prompt
	WithWords bool
	// StopWanted is set if its sender has asked for a stop, and its submission could not be blocked.
	StopWanted bool
	Tool       string
	ToolFailed bool
	// Task is the background task that the tool began, or that the notification is about.
	Task string
	// TaskGoesOn marks a notification that is not of the task's end, such as a monitor's event.
	TaskGoesOn bool
	// StoppedTask is a background task that the tool ended. No notification follows that.
	StoppedTask string

	// Message is the turn's last message or, after an API error, the error's text.
	Message string
	// Continued marks a second stop of one turn, which another hook had made go on.
	Continued bool
	// Running lists the background tasks at a stop. It is nil if the host did not say.
	Running *[]string
}

func (e Event) callsInbox() bool { return strings.HasSuffix(e.Tool, "__inbox") }

// Verdict is what an [Outcome] means for its prompt.
type Verdict int

// The verdicts.
const (
	// Answer is a final reply.
	Answer Verdict = iota
	// Note is a progress note, which may be empty: the answer follows when background work ends.
	Note
	// NoAnswer means that none is coming. The outcome's text is the cause.
	NoAnswer
	// Cancelled is NoAnswer because of [Machine.Stop].
	Cancelled
)

// Outcome is what the machine has concluded about one prompt.
type Outcome struct {
	Prompt  string
	Verdict Verdict
	Text    string
}

// Result is all that follows from an event.
type Result struct {
	Outcomes []Outcome
	Order    Order
	// Step says whose step the tool is, for a tool that begins.
	Step Step
}

// State is what a session is doing.
type State string

// The states.
const (
	Unknown State = "unknown"
	Idle    State = "idle"
	Working State = "working"
	Waiting State = "waiting"
)

// The causes of [NoAnswer], worded for the sender.
const (
	causeAPIError    = "the turn ended with an API error: "
	causeNoWords     = "the turn ended with no words, and Claude sent no reply"
	causeNewTurn     = "a new turn began before Claude answered; it was probably interrupted"
	causeEsc         = "Claude was interrupted in its terminal, by Esc or at a dialog, before it answered"
	causeInterrupted = "Claude stopped without answering; it was probably interrupted with Esc"
	causePrivate     = "Claude sent no reply, and the turn's last message is kept private, since typed words or other input went into that turn"
	causeOtherSender = "Claude sent no reply, and the turn's last message is kept private, since another sender's prompt went into that turn"
	causeOthersWork  = "Claude sent no reply, and the turn's last message is kept private, since the end of somebody else's background work went into that turn"
	causeInbox       = "Claude sent no reply, and the turn's last message is kept private, since an inbox turn begins with typed words"
	causeUnproven    = "Claude sent no reply, and nothing shows that the turn which ended was this prompt's"
	causeWorkEnded   = "its background work has ended, but no turn of its own followed, and Claude sent no reply"
)
